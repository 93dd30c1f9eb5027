"""`embedding=learned`: a small convolutional network over the planes."""

from dataclasses import dataclass

import mlx.core as mx
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hdrgroup.grouping.arrays import Floats
from hdrgroup.grouping.embed import Network
from hdrgroup.grouping.embed.planes import FLIPPED, MIRRORED, PLANES, draw_planes
from hdrgroup.grouping.options import require
from hdrgroup.grouping.photos import Frames

KERNEL, STRIDE = 4, 2
HINTS = 3  # numbers that tell the network how the frame is exposed
HIDDEN, CHANNELS = 48, 3  # an embedding has CHANNELS numbers for each of 96 cells


@dataclass(frozen=True)
class Learned(Network):
    """A 4x4 convolution and a 1x1 one.

    With no dense layer, the network cannot learn where our training rooms keep things.
    """

    edge_floor: float = 0.012

    def __post_init__(self) -> None:
        require(self.edge_floor > 0, "embedding.edge_floor must be above 0")

    def start(self, random: np.random.Generator) -> dict[str, Floats]:
        return {
            "kernels": random.normal(0, 0.15, (KERNEL * KERNEL * PLANES, HIDDEN)),
            "from_exposure": np.zeros((HINTS, HIDDEN)),
            "mixing": random.normal(0, 0.04, (HIDDEN, CHANNELS)),
        }

    def inputs(self, frames: Frames) -> Floats:
        return draw_planes(frames, self.edge_floor)

    def forward(self, layers: dict[str, mx.array], inputs: Floats, exposures: Floats) -> mx.array:
        # A product over patches, whose gradient MLX's CPU finds far faster than that of `conv2d`.
        kernels, mixing, count = layers["kernels"], layers["mixing"], len(inputs)
        framed = np.pad(inputs, ((0, 0), (1, 1), (1, 1), (0, 0)))
        windows = sliding_window_view(framed, (KERNEL, KERNEL), (1, 2))[:, ::STRIDE, ::STRIDE]
        patches = mx.array(np.moveaxis(windows, 3, 5).reshape(-1, len(kernels)))
        hints = mx.array(np.tanh(exposures[:, None] / 3) ** np.arange(HINTS, dtype=np.float32))
        hidden = (patches @ kernels).reshape(count, -1, len(mixing))
        hidden = mx.maximum(hidden + (hints @ layers["from_exposure"])[:, None], 0)
        cells = (hidden.reshape(-1, len(mixing)) @ mixing).reshape(count, -1, mixing.shape[1])
        return (cells - cells.mean(1, keepdims=True)).reshape(count, -1)

    def augmented(self, inputs: Floats, random: np.random.Generator) -> Floats:
        if random.random() < 0.5:
            inputs = inputs[:, :, ::-1] * MIRRORED
        if random.random() < 0.3:
            inputs = inputs[:, ::-1] * FLIPPED
        return np.roll(inputs, tuple(random.integers(2, size=2)), (1, 2))
