"""The embedding that needs no training: a coarse map of the directions of edges."""

import mlx.core as mx
import numpy as np

from hdrgroup.grouping.arrays import Floats

ROWS, COLUMNS = 12, 16
SAY = np.array([1, 1, 0.7, 0.7], np.float32)  # of each plane of directions
CELL_FLOOR = 0.3  # a cell whose edges agree less than this is not scaled up to full


def edge_map(planes: Floats) -> mx.array:
    """(n, rows, columns, planes) to (n, ROWS * COLUMNS * 4)."""
    count, rows, columns, _ = planes.shape
    directions = mx.array(planes[..., :4] * SAY).transpose(0, 3, 1, 2)
    cells = _averaging(ROWS, rows) @ (directions @ _averaging(COLUMNS, columns).T)
    cells = cells.reshape(count, 4, -1)
    cells = cells - cells.mean(2, keepdims=True)
    cells = cells / mx.sqrt((cells * cells).sum(1, keepdims=True) + CELL_FLOOR**2)
    return cells.reshape(count, -1)


def _averaging(cells: int, pixels: int) -> mx.array:
    """The (cells, pixels) matrix that averages a line of pixels into equal cells."""
    shares = np.repeat(np.eye(cells, dtype=np.float32), pixels, 1).reshape(cells, pixels, cells)
    return mx.array(shares.sum(2) / pixels)
