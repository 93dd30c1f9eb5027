"""`embedding=edges`, which needs no training: a coarse map of the directions of edges."""

from dataclasses import dataclass

import mlx.core as mx
import numpy as np

from hdrgroup.errors import require
from hdrgroup.grouping.embed import Embedding
from hdrgroup.grouping.embed.planes import draw_planes
from hdrgroup.grouping.photos import Frames

ROWS, COLUMNS = 12, 16
WEIGHTS = np.array([1, 1, 0.7, 0.7], np.float32)  # of each plane of directions
CELL_FLOOR = 0.3  # a cell whose edges agree less than this is not scaled up to full


@dataclass(frozen=True)
class Edges(Embedding):
    edge_floor: float = 0.012  # a slope of log brightness below this is noise, not an edge

    def __post_init__(self) -> None:
        require(self.edge_floor > 0, "embedding.edge_floor must be above 0")

    def embed(self, frames: Frames) -> mx.array:
        planes = draw_planes(frames, self.edge_floor)
        count, rows, columns, _ = planes.shape
        directions = (mx.asarray(planes[..., :4]) * mx.array(WEIGHTS)).transpose(0, 3, 1, 2)
        cells = _averaging(ROWS, rows) @ (directions @ _averaging(COLUMNS, columns).T)
        cells = cells.reshape(count, 4, -1)
        cells = cells - cells.mean(2, keepdims=True)
        cells = cells / mx.sqrt((cells * cells).sum(1, keepdims=True) + CELL_FLOOR**2)
        return cells.reshape(count, -1)


def _averaging(cells: int, pixels: int) -> mx.array:
    """The (cells, pixels) matrix that averages a line of pixels into equal cells."""
    shares = np.repeat(np.eye(cells, dtype=np.float32), pixels, 1).reshape(cells, pixels, cells)
    return mx.array(shares.sum(2) / pixels)
