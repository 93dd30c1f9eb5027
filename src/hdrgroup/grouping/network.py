"""The learned embedding: a small convolutional network over the planes."""

import mlx.core as mx
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hdrgroup.grouping.arrays import Floats

KERNEL, STRIDE = 4, 2
HINTS = 3  # numbers that tell the network how the frame is exposed


def convolve(layers: list[mx.array], planes: Floats, exposures: Floats) -> mx.array:
    """A 4x4 convolution and a 1x1 one: (n, rows, columns, planes) to (n, length).

    The first is a matrix product over patches, whose gradient MLX's CPU finds far faster than that
    of `conv2d`. With no dense layer, the network cannot learn where our training rooms keep things.
    """
    kernels, from_exposure, mixing = layers
    count = len(planes)
    framed = np.pad(planes, ((0, 0), (1, 1), (1, 1), (0, 0)))
    windows = sliding_window_view(framed, (KERNEL, KERNEL), (1, 2))[:, ::STRIDE, ::STRIDE]
    patches = mx.array(np.moveaxis(windows, 3, 5).reshape(-1, len(kernels)))
    hints = mx.array(np.tanh(exposures[:, None] / 3) ** np.arange(HINTS, dtype=np.float32))
    hidden = (patches @ kernels).reshape(count, -1, len(mixing)) + (hints @ from_exposure)[:, None]
    cells = (mx.maximum(hidden, 0).reshape(-1, len(mixing)) @ mixing).reshape(
        count, -1, mixing.shape[1]
    )
    return (cells - cells.mean(1, keepdims=True)).reshape(count, -1)
