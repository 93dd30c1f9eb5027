"""Fits the models, validates them on places that they did not see, and calibrates confidence."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hdrgroup.datasets.manifest import Dataset
from hdrgroup.files import write_text
from hdrgroup.fingerprints import content_hash, digest, modules_in
from hdrgroup.grouping import Settings, Watcher, group_photos
from hdrgroup.grouping.arrays import Floats
from hdrgroup.grouping.embed import Network
from hdrgroup.grouping.models import Classifier
from hdrgroup.grouping.weights import Weights, hash_photos, load_weights
from hdrgroup.stage_cache import Arrays, StageCache
from hdrgroup.stage_cache.keys import Key
from hdrgroup.training.contrastive import draw_siblings, fit_network
from hdrgroup.training.examples import UNFITTED, Examples, gather_examples
from hdrgroup.training.perceptrons import fit_classifier
from hdrgroup.training.settings import TrainingSettings
from hdrgroup.training.shards import Shard, cut_shards
from hdrgroup.training.validation import UNCALIBRATED, calibrate, judge_fold

# For a clusterer that asks nothing of the merge model.
STRONGEST_LINK = Classifier.linear({"link.odds": 1})


@dataclass(frozen=True)
class Trained:
    weights: Weights  # fitted on every place
    held_out: pd.DataFrame  # `judge_fold` of each validated fold, by models that did not see it

    def save(self, path: Path) -> None:
        self.weights.save(path)
        record = {"version": 1, "photos": self.held_out.to_dict("records")}
        write_text(path.with_suffix(".held-out.json"), json.dumps(record))


class Trainer:
    """Walks the shards one at a time, so that memory holds one shard and the capped examples."""

    def __init__(
        self,
        datasets: Sequence[Dataset],
        settings: Settings,
        training: TrainingSettings,
        cache: StageCache,
        say: Callable[[str], None] = print,
    ) -> None:
        self.settings, self.training, self.cache, self.say = settings, training, cache, say
        self.shards = cut_shards(datasets, training)
        self._data = digest(*((d.group, d.place, *map(content_hash, d.paths)) for d in datasets))

    def train(self) -> Trained:
        judged = []
        for fold in range(self.training.validated_folds):
            weights = self.fit(without_fold=fold)
            # The places that were fitted on stay, as strangers.
            for shard in self._each_shard():
                result = group_photos(shard.paths, self.settings, None, self.cache, None, weights)
                judged.append(judge_fold(shard, result, fold))
        held_out = pd.concat(judged, ignore_index=True)
        return Trained(replace(self.fit(), confidence=calibrate(held_out)), held_out)

    def fit(self, without_fold: int | None = None) -> Weights:
        """Each model is fitted on the situations that the models before it lead to."""
        weights = Weights(self.embedding(without_fold), UNFITTED, UNFITTED, UNCALIBRATED)
        for step in ("draft pair", "pair", "draft merge", "merge"):
            part = step.split()[-1]
            fit = partial(self._classifier, part, weights, without_fold)
            inputs, examples, *layers = self._step(step, without_fold, fit, weights).values()
            model = Classifier(tuple(inputs.tolist()), layers, examples if len(examples) else None)
            weights = replace(weights, **{part: model})  # type: ignore[arg-type]
        seen = self.seen(without_fold)
        if not self.training.embedding_steps:
            seen = np.union1d(seen, load_weights(self.settings.weights).fitted_on)
        return replace(weights, fitted_on=seen)

    def seen(self, without_fold: int | None) -> NDArray[np.uint64]:
        fitted = (compress(shard.paths, shard.folds != without_fold) for shard in self.shards)
        return np.unique(hash_photos([path for paths in fitted for path in paths]))

    def describe(self, without_fold: int | None) -> str:
        return "every place" if without_fold is None else f"all but fold {without_fold + 1}"

    def _step(
        self,
        name: str,
        without_fold: int | None,
        fit: Callable[[], Arrays],
        so_far: Weights | None = None,
    ) -> Arrays:
        """The result of `fit`, unless the stage cache has it from an earlier try."""
        device = self.settings.select_device()
        layers = [layer.tobytes() for layer in so_far.embedding.values()] if so_far else []
        key = Key.of(
            "training",
            [__name__, *modules_in("hdrgroup.grouping")],
            replace(self.settings, workers=0, weights="", device=device.kind, arrays=device.arrays),
            *(replace(self.training, validated_folds=1), self._data, name, without_fold, layers),
        )
        places = self.describe(without_fold)
        known = (self.cache.folder / key.name).exists()
        self.say(f"{'resuming after' if known else 'fitting'} {name}, on {places}")
        return self.cache.remembered(key, fit)

    def embedding(self, without_fold: int | None) -> dict[str, Floats]:
        if not isinstance(network := self.settings.embedding, Network):
            return load_weights().embedding  # unused, but the file then suits the default too
        if not self.training.embedding_steps:
            return load_weights(self.settings.weights).embedding

        def fit() -> Arrays:
            most = max(self.training.embedding_images // len(self.shards), 1)
            device, siblings = self.settings.select_device(), []
            for shard in self._each_shard():
                photos = self.cache.read(shard.paths, device, Watcher())
                if len(rows := shard.usable(photos, without_fold)):
                    siblings.append(draw_siblings(photos, rows, shard.groups, most, network))
            return fit_network(network, siblings, self.training)

        return self._step("embedding", without_fold, fit)

    def examples(self, part: str, weights: Weights, without_fold: int | None) -> list[Examples]:
        """For the `pair` model or the `merge` model, from each shard."""
        random, sources = np.random.default_rng(self.training.seed), []
        for shard in self._each_shard():
            used = shard.folds != without_fold
            paths, groups = [*compress(shard.paths, used)], shard.groups[used]
            given = weights, self.training, self.settings, self.cache
            found = gather_examples(paths, groups, *given)[part]
            cap = self.training.max_examples // len(self.shards)
            sources.append(found[random.permutation(len(found))[:cap]])
        return sources

    def _classifier(self, part: str, weights: Weights, without_fold: int | None) -> Arrays:
        sources, model = self.examples(part, weights, without_fold), STRONGEST_LINK
        if part == "pair" or any(map(len, sources)):
            model = fit_classifier(sources, self._shares(sources), self.training)
        layers = {str(depth): layer for depth, layer in enumerate(model.layers)}
        examples = np.zeros(0) if model.examples is None else model.examples
        return {"inputs": np.array(model.inputs), "examples": examples, **layers}

    def _shares(self, sources: list[Examples]) -> list[float]:
        """A data set's weight grows with the root of its size, so a small real one still counts."""
        totals: Counter[Path] = Counter()
        for shard, source in zip(self.shards, sources, strict=True):
            totals[shard.dataset.folder] += len(source)
        return [(totals[shard.dataset.folder] + 1) ** -0.5 for shard in self.shards]

    def _each_shard(self) -> Iterator[Shard]:
        for shard in self.shards:
            with self.cache:  # which then frees the shard's memory
                yield shard
