"""The learned parts, and the safetensors file that holds them."""

from dataclasses import dataclass
from pathlib import Path
from typing import cast

import mlx.core as mx
import numpy as np

from hdrgroup.errors import HdrGroupError
from hdrgroup.files import replacing
from hdrgroup.grouping.arrays import Floats, padded, slices

FORMAT = "hdrgroup-weights-1"
SHIPPED = Path(__file__).with_name("weights.safetensors")
BATCH = 256


def forward(layers: list[mx.array], rows: mx.array) -> mx.array:
    """Run (rows, inputs) through an ensemble of perceptrons, giving (members, rows) log odds.

    `layers` alternates weights, of shape (members, in, out), and biases, (members, 1, out).
    """
    for depth in range(0, len(layers), 2):
        rows = (mx.maximum(rows, 0) if depth else rows) @ layers[depth] + layers[depth + 1]
    return rows[..., 0]


@dataclass(frozen=True)
class Classifier:
    layers: list[Floats]  # as `forward` takes them

    @staticmethod
    def line(slope: float, intercept: float) -> "Classifier":
        return Classifier([np.full((1, 1, 1), value, np.float32) for value in (slope, intercept)])

    def __call__(self, rows: Floats) -> Floats:
        """The log odds of each row: the mean over the ensemble."""
        layers = [mx.array(layer) for layer in self.layers]
        odds = np.zeros(len(rows), np.float32)
        for batch in slices(len(rows), BATCH):
            members = forward(layers, mx.array(padded(rows[batch], BATCH)))
            odds[batch] = np.asarray(members.mean(0))[: batch.stop - batch.start]
        return odds


@dataclass(frozen=True)
class Models:
    embedding: list[Floats]  # the layers of the network
    pair: Classifier  # a pair's statistics: are these two frames in one group?
    merge: Classifier  # the evidence about two groups: are they one?
    confidence: Classifier  # the doubts about a finished group: is it exactly right?

    def save(self, path: Path) -> None:
        arrays = {
            f"{name}.{depth}": mx.array(layer)
            for name, part in vars(self).items()
            for depth, layer in enumerate(getattr(part, "layers", part))
        }
        with replacing(path) as scratch, scratch.open("wb") as file:
            mx.save_safetensors(file, arrays, {"format": FORMAT})


def load_models(weights: str = "") -> Models:
    """Read a file from `hdrgroup train`, or the shipped one."""
    path = weights or str(SHIPPED)
    try:
        loaded = mx.load(path, "safetensors", return_metadata=True, stream=mx.cpu)
    except (RuntimeError, ValueError) as error:
        raise HdrGroupError(f"{path} is not a readable safetensors file: {error}") from error
    arrays, metadata = cast(tuple[dict[str, mx.array], dict[str, str]], loaded)
    if metadata.get("format") != FORMAT:
        raise HdrGroupError(f"{path} does not hold {FORMAT}: make it with `hdrgroup train`")

    def layers(name: str) -> list[Floats]:
        depth = sum(key.startswith(f"{name}.") for key in arrays)
        return [np.array(arrays[f"{name}.{layer}"]) for layer in range(depth)]

    classifiers = (Classifier(layers(name)) for name in ("pair", "merge", "confidence"))
    return Models(layers("embedding"), *classifiers)
