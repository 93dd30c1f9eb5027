"""Embeds thumbnails so that layout matters much and exposure little.

Exposure scales brightness, which leaves the direction of every edge as it was. So the embedding
is a coarse map of edge directions, in which a faint edge counts as much as a strong one.
"""

import cv2
import mlx.core as mx
import numpy as np
from numpy.typing import NDArray

from hdrgroup.grouping.arrays import Bytes
from hdrgroup.grouping.read import HEIGHT, WIDTH
from hdrgroup.grouping.settings import EmbeddingSettings

Embeddings = NDArray[np.int8]

BATCH = 32
ROWS, COLUMNS = 12, 16
LENGTH = ROWS * COLUMNS * 4
# An embedding is a unit vector times SCALE, rounded. Products of such whole numbers are exact in
# float32, so neighbours do not depend on the order of a sum.
SCALE = 1000

_LEVELS = np.arange(256, dtype=np.float32)
_STRETCH = np.log((_LEVELS + 8) / (263 - _LEVELS))  # opens up both shadows and highlights


def embed(thumbnails: Bytes, settings: EmbeddingSettings) -> Embeddings:
    """(n, HEIGHT, WIDTH) to (n, LENGTH), for n up to BATCH."""
    slopes = np.zeros((2, BATCH, HEIGHT // 2, WIDTH // 2), np.float32)
    for index, thumbnail in enumerate(thumbnails):
        small = cv2.resize(cv2.LUT(thumbnail, _STRETCH), None, fx=0.5, fy=0.5)
        cv2.Sobel(small, -1, 1, 0, slopes[0, index], scale=1 / 8)
        cv2.Sobel(small, -1, 0, 1, slopes[1, index], scale=1 / 8)
    vectors = _directions(mx.array(slopes[0]), mx.array(slopes[1]), settings)
    vectors = vectors * (SCALE / mx.sqrt((vectors * vectors).sum(1, keepdims=True) + 1e-6))
    return np.array(mx.clip(mx.round(vectors), -127, 127).astype(mx.int8))[: len(thumbnails)]


def _directions(across: mx.array, down: mx.array, settings: EmbeddingSettings) -> mx.array:
    slope = mx.sqrt(across * across + down * down + settings.edge_floor**2)
    x, y = across / slope, down / slope
    # At double the angle, a thin line's two sides add up instead of cancelling.
    cells = mx.stack([_pool(x), _pool(y), 0.7 * _pool((x - y) * (x + y)), 1.4 * _pool(x * y)], 1)
    cells = cells - cells.mean(2, keepdims=True)
    cells = cells / mx.sqrt((cells * cells).sum(1, keepdims=True) + settings.cell_floor**2)
    return cells.reshape(BATCH, LENGTH)


def _pool(field: mx.array) -> mx.array:
    """Average (BATCH, height, width) over cells, giving (BATCH, ROWS * COLUMNS)."""
    _, height, width = field.shape
    pooled = _averaging(ROWS, height) @ (field @ _averaging(COLUMNS, width).T)
    return pooled.reshape(BATCH, -1)


def _averaging(cells: int, pixels: int) -> mx.array:
    """The (cells, pixels) matrix that averages a line of pixels into equal cells."""
    shares = np.repeat(np.eye(cells, dtype=np.float32), pixels, 1).reshape(cells, pixels, cells)
    return mx.array(shares.sum(2) / pixels)
