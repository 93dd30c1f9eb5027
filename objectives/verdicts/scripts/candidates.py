"""Variants of the weights, and their evaluation on the whole of the script's data sets."""

from dataclasses import replace

import numpy as np

from hdrgroup.evaluation.evaluate import EvalSettings, Evaluation, evaluate
from hdrgroup.evaluation.results import Run
from hdrgroup.grouping.weights import Weights
from hdrgroup.objectives import script


def damaged(weights: Weights, noise: float, seed: int) -> Weights:
    """Each number of the merge model is multiplied by 1 plus normal noise."""
    random = np.random.default_rng(seed)
    layers = [each * random.normal(1, noise, each.shape) for each in weights.merge.layers]
    return replace(weights, merge=replace(weights.merge, layers=[*map(np.float32, layers)]))


def rescaled(weights: Weights, factor: float) -> Weights:
    """The same opinions, with every log odds of merging multiplied."""
    *hidden, weight, bias = weights.merge.layers
    layers = [*hidden, weight * factor, bias * factor]
    return replace(weights, merge=replace(weights.merge, layers=layers))


def members(weights: Weights, pair: tuple[int, ...], merge: tuple[int, ...]) -> Weights:
    """Some members of each ensemble. They were fitted alike, from different first weights."""
    chosen = {"pair": (weights.pair, pair), "merge": (weights.merge, merge)}
    parts = {
        name: replace(model, layers=[layer[[*kept]] for layer in model.layers])
        for name, (model, kept) in chosen.items()
    }
    return replace(weights, **parts)


def score(weights: Weights) -> Run:
    weights.save(path := script.outputs() / "candidate.safetensors")
    settings = EvalSettings(**vars(script.settings()) | {"weights": str(path)})
    return evaluate(Evaluation(settings, dict.fromkeys(script.datasets(), ()), True), None)
