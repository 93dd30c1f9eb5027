"""Fits an ensemble of small perceptrons in MLX."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import mlx.core as mx
import mlx.optimizers
import numpy as np

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.arrays import Floats, Indices, Mask, slices
from hdrgroup.grouping.models import Classifier, forward
from hdrgroup.training.examples import Examples
from hdrgroup.training.settings import TrainingSettings

BATCH = 256
LEARNING_RATE = 0.006
STEPS_BETWEEN_LOOKS = 300  # at which rows are still hard
EASY = 0.01  # the difficulty that even the easiest row is taken to have

Layers = list[mx.array]


@dataclass(frozen=True)
class Scaling:
    """The fit sees standardised inputs. A `Classifier` has this folded into its first layer."""

    centre: Floats
    scale: Floats

    def __call__(self, rows: Floats) -> Floats:
        return np.asarray((rows - self.centre) / self.scale, np.float32)

    def folded(self, layers: Layers) -> list[Floats]:
        first, bias, *rest = (np.array(layer) for layer in layers)
        first = first / self.scale[:, None]
        return [first, bias - (self.centre @ first)[:, None], *rest]

    def unfolded(self, layers: list[Floats]) -> Layers:
        first, bias, *rest = layers
        scaled = first * self.scale[:, None], bias + (self.centre @ first)[:, None]
        return [mx.array(layer) for layer in (*scaled, *rest)]


class Batches:
    """Draws standardised rows, with noise. Hard ones come more often, and count for less."""

    def __init__(
        self, rows: Floats, same: Mask, chances: Floats, settings: TrainingSettings
    ) -> None:
        self.rows, self.chances, self.settings = rows, chances, settings
        self.signs = np.where(same, 1, -1).astype(np.float32)
        self.random = np.random.default_rng(settings.seed)
        noise = self.random.normal(0, settings.input_noise, (16 * BATCH, rows.shape[1]))
        self._noise = noise.astype(np.float32)

    def noisy(self, rows: Floats) -> mx.array:
        return mx.array(rows + self._noise[self.random.integers(len(self._noise), size=len(rows))])

    def losses(self, layers: Layers, steps: int) -> Iterator[Callable[[Layers], mx.array]]:
        """The loss of each of the next batches. `layers` say which rows are hard."""
        difficulty = self._difficulty(layers)
        drawn = self.chances * difficulty
        importance = (drawn.sum() / self.chances.sum() / difficulty).astype(np.float32)
        for chosen in self.random.choice(len(drawn), (steps, BATCH), p=drawn / drawn.sum()):

            def loss(layers: Layers, chosen: Indices = chosen) -> mx.array:
                # Allowing for wrong labels also keeps the odds finite, and so in order.
                margin = mx.array(self.signs[chosen]) * forward(
                    layers, self.noisy(self.rows[chosen])
                )
                each = mx.logaddexp(0, -margin) + self.settings.wrong_labels * margin
                return (mx.array(importance[chosen]) * each).mean()

            yield loss

    def telling(self, layers: Layers, count: int) -> Indices:
        """Rows that stand for all the rest: mostly hard ones."""
        drawn = self.chances * self._difficulty(layers)
        return np.sort(self.random.choice(len(drawn), count, False, drawn / drawn.sum()))

    def _difficulty(self, layers: Layers) -> Floats:
        parts = (mx.array(self.rows[part]) for part in slices(len(self.rows), 16 * BATCH))
        odds = np.concatenate([np.array(forward(layers, part).mean(0)) for part in parts])
        return np.asarray(EASY + 1 / (1 + np.exp((self.signs * odds).clip(-30, 30))), np.float64)


def descend(
    layers: Layers,
    losses: Callable[[Layers, int], Iterator[Callable[[Layers], mx.array]]],
    steps: int,
    rate: float,
    decay: float,
) -> Layers:
    optimiser = mlx.optimizers.AdamW(mlx.optimizers.cosine_decay(rate, steps), weight_decay=decay)
    for span in slices(steps, STEPS_BETWEEN_LOOKS):
        for loss in losses(layers, span.stop - span.start):
            layers = optimiser.apply_gradients({"": mx.grad(loss)(layers)}, {"": layers})[""]
            mx.eval(layers, optimiser.state)
    return layers


def pooled(sources: Sequence[Examples], weights: Sequence[float]) -> tuple[Examples, Floats]:
    """All the rows, and the weight of each, which is that of its source."""
    filled = [source for source in sources if len(source)]
    same = np.concatenate([source.same for source in sources])
    if same.all() or not same.any():
        raise HdrGroupError("training needs several groups, and some with more than one frame")
    rows = np.concatenate([source.rows for source in filled])
    return Examples(filled[0].names, rows, same), np.repeat(weights, [*map(len, sources)])


def fit_classifier(
    sources: Sequence[Examples], weights: Sequence[float], settings: TrainingSettings
) -> Classifier:
    """Fit on rows drawn from each source in proportion to its weight for each row."""
    examples, chances = pooled(sources, weights)
    scaling = Scaling(examples.rows.mean(0), examples.rows.std(0) + 1e-3)
    batches = Batches(scaling(examples.rows), examples.same, chances, settings)
    layers = []
    for inputs, outputs in pairwise([len(examples.names), settings.width, settings.width, 1]):
        start = batches.random.normal(0, inputs**-0.5, (settings.members, inputs, outputs))
        layers += [mx.array(start), mx.zeros((settings.members, 1, outputs))]
    layers = descend(layers, batches.losses, settings.steps, LEARNING_RATE, settings.weight_decay)
    kept = batches.telling(layers, min(settings.kept_examples, len(examples)))
    return Classifier(examples.names, scaling.folded(layers), examples.rows[kept].astype("f2"))
