"""Fits an ensemble of small perceptrons in MLX."""

from collections.abc import Sequence
from itertools import pairwise

import mlx.core as mx
import mlx.optimizers
import numpy as np

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.arrays import named, slices
from hdrgroup.grouping.models import Classifier, forward
from hdrgroup.training.examples import Examples
from hdrgroup.training.settings import TrainingSettings

BATCH = 256
LEARNING_RATE = 0.006
STEPS_BETWEEN_LOOKS = 300  # at which rows are still hard
EASY = 0.01  # the difficulty that even the easiest row is taken to have


def fit_classifier(
    sources: Sequence[Examples], weights: Sequence[float], settings: TrainingSettings
) -> Classifier:
    """Fit on rows drawn from each source in proportion to its weight for each row."""
    chances = np.repeat(weights, [len(source) for source in sources])
    same = np.concatenate([source.same for source in sources])
    if same.all() or not same.any():
        raise HdrGroupError("training needs several groups, and some with more than one frame")
    names = next(source.names for source in sources if len(source))
    rows = np.concatenate([source.rows for source in sources if len(source)])
    centre, scale = rows.mean(0), rows.std(0) + 1e-3
    rows = (rows - centre) / scale
    signs = np.where(same, 1, -1).astype(np.float32)

    random = np.random.default_rng(settings.seed)
    layers = []
    for inputs, outputs in pairwise([rows.shape[1], settings.width, settings.width, 1]):
        start = random.normal(0, inputs**-0.5, (settings.members, inputs, outputs))
        layers += [mx.array(start), mx.zeros((settings.members, 1, outputs))]

    def loss(layers: list[mx.array], batch: mx.array, sign: mx.array, weight: mx.array) -> mx.array:
        # Any label may be wrong. Allowing for that also keeps the odds finite, and so in order.
        margin = sign * forward(layers, batch)
        return (weight * (mx.logaddexp(0, -margin) + settings.wrong_labels * margin)).mean()

    schedule = mlx.optimizers.cosine_decay(LEARNING_RATE, settings.steps)
    optimiser = mlx.optimizers.AdamW(schedule, weight_decay=settings.weight_decay)
    noise = random.normal(0, settings.input_noise, (16 * BATCH, rows.shape[1])).astype(np.float32)
    for span in slices(settings.steps, STEPS_BETWEEN_LOOKS):
        # Nearly all rows are easy. Hard ones are drawn more often, and count for less each time.
        margins = signs * Classifier(names, [*map(np.array, layers)])(named(names, rows))
        difficulty = EASY + 1 / (1 + np.exp(margins.clip(-30, 30)))
        drawn = chances * difficulty
        importance = (drawn.sum() / chances.sum() / difficulty).astype(np.float32)
        size = (span.stop - span.start, BATCH)
        for chosen in random.choice(len(rows), size, p=drawn / drawn.sum()):
            batch = rows[chosen] + noise[random.integers(len(noise), size=BATCH)]
            gradients = mx.grad(loss)(
                layers, *map(mx.array, (batch, signs[chosen], importance[chosen]))
            )
            layers = optimiser.apply_gradients({"": gradients}, {"": layers})[""]
            mx.eval(layers, optimiser.state)

    # Fold the standardisation into the first layer.
    first, bias, *rest = (np.array(layer) for layer in layers)
    first = first / scale[:, None]
    return Classifier(names, [first, bias - (centre @ first)[:, None], *rest])
