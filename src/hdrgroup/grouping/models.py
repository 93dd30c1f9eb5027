"""The learned classifiers: ensembles of small perceptrons, which pick their inputs by name."""

from dataclasses import dataclass

import mlx.core as mx
import numpy as np

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.arrays import Columns, Floats, padded, slices
from hdrgroup.grouping.waiting import fetch

BATCH = 128
BATCHES_A_WAIT = 128


def forward(layers: list[mx.array], rows: mx.array) -> mx.array:
    """Run (rows, inputs) through an ensemble of perceptrons, giving (members, rows) log odds.

    `layers` alternates weights, of shape (members, in, out), and biases, (members, 1, out).
    """
    for depth in range(0, len(layers), 2):
        rows = (mx.maximum(rows, 0) if depth else rows) @ layers[depth] + layers[depth + 1]
    return rows[..., 0]


@dataclass(frozen=True)
class Classifier:
    inputs: tuple[str, ...]  # any other column has weight zero
    layers: list[Floats]  # as `forward` takes them
    examples: Floats | None = None  # (n, inputs) rows that it was fitted on, for fine-tuning

    @staticmethod
    def linear(slopes: dict[str, float], intercept: float = 0) -> "Classifier":
        weight = np.array([*slopes.values()], np.float32).reshape(1, -1, 1)
        return Classifier(tuple(slopes), [weight, np.full((1, 1, 1), intercept, np.float32)])

    def __call__(self, columns: Columns) -> Floats:
        """The log odds of each row: the mean over the ensemble."""
        return np.asarray(self.members(columns).mean(0))

    def members(self, columns: Columns) -> Floats:
        """(members, rows) log odds."""
        if missing := [name for name in self.inputs if name not in columns]:
            raise HdrGroupError(
                f"the weights need {', '.join(missing[:5])}, which these settings do not compute: "
                "use the settings that they were fitted with, or fit others with `hdrgroup train`"
            )
        rows = np.array([columns[name] for name in self.inputs], np.float32).T
        layers = [mx.array(layer) for layer in self.layers]
        odds = [np.zeros((len(layers[0]), 0), np.float32)]
        for job in slices(len(rows), BATCH * BATCHES_A_WAIT):
            batches = (rows[job][batch] for batch in slices(len(rows[job]), BATCH))
            odds += fetch([forward(layers, mx.array(padded(each, BATCH))) for each in batches])
        return np.hstack(odds)[:, : len(rows)]
