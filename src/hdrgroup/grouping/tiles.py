"""Sums up how two retoned frames agree, tile by tile. All later statistics come from these sums."""

from dataclasses import dataclass, fields

import cv2
import numpy as np

from hdrgroup.grouping.arrays import Floats, Indices, Mask

ROWS, COLUMNS = 8, 12


@dataclass(frozen=True)
class Tiles:
    """Means over each tile, each of shape (pairs, ROWS, COLUMNS).

    x and y are the slopes of the two frames' average, and d is the second frame less the first.
    """

    xx: Floats
    xy: Floats
    yy: Floats
    xd: Floats  # these three are covariances, so that a change of lighting is not read as motion
    yd: Floats
    dd: Floats
    d: Floats
    clash: Floats  # the squared slope of d
    imbalance: Floats  # half of the second frame's squared slope less the first's

    @property
    def energies(self) -> tuple[Floats, Floats]:
        """The squared slope of each frame."""
        mean = self.xx + self.yy + self.clash / 4
        return np.maximum(mean - self.imbalance, 0), np.maximum(mean + self.imbalance, 0)

    @property
    def agreement(self) -> Floats:
        """The product of the two frames' slopes."""
        return self.xx + self.yy - self.clash / 4

    def correlation(self) -> Floats:
        """Of the two frames' slopes, over the whole frame: (pairs,)."""
        first, second = (energy.mean((1, 2)) for energy in self.energies)
        return np.asarray(self.agreement.mean((1, 2)) / np.sqrt(first * second + 1e-8))

    def only(self, kept: Mask) -> "Tiles":
        """With every other tile blank."""
        return Tiles(*(getattr(self, field.name) * kept for field in fields(self)))

    def replacing(self, rows: Indices, other: "Tiles") -> "Tiles":
        merged = [getattr(self, field.name).copy() for field in fields(self)]
        for array, field in zip(merged, fields(other), strict=True):
            array[rows] = getattr(other, field.name)
        return Tiles(*merged)


def compare(firsts: Floats, seconds: Floats) -> Tiles:
    """Compare two stacks of frames, of any size that the tiles divide."""
    count, height, width = firsts.shape
    means = np.empty((11, count, ROWS, COLUMNS), np.float32)
    step = 4 * 128 * 192 // (height * width)  # pairs whose planes fit in the processor's cache
    for start in range(0, count, step):
        batch = slice(start, start + step)
        means[:, batch] = _tile_means(firsts[batch], seconds[batch])
    xx, xy, yy, xd, yd, dd, clash, imbalance, x, y, d = means
    spread = np.maximum(dd - d * d, 0)
    return Tiles(xx, xy, yy, xd - x * d, yd - y * d, spread, d, clash, imbalance)


def _tile_means(firsts: Floats, seconds: Floats) -> Floats:
    count, height, width = firsts.shape
    bands = (count * ROWS, height // ROWS, width)

    def slopes(frames: Floats, scale: float) -> list[Floats]:
        """One call for the whole stack; the rows where frames meet are blanked."""
        tall = frames.reshape(-1, width)
        both = [cv2.Sobel(tall, -1, *axis, scale=scale / 8) for axis in ((1, 0), (0, 1))]
        for slope in both:
            slope[::height] = slope[height - 1 :: height] = 0
        return [np.asarray(slope, np.float32).reshape(bands) for slope in both]

    def times(a: Floats, b: Floats) -> Floats:
        return np.asarray(np.einsum("ijk,ijk->ik", a, b))

    d = (seconds - firsts).reshape(bands)
    (x, y), (dx, dy) = slopes(firsts + seconds, 0.5), slopes(d, 1)
    columns = [times(a, b) for a, b in ((x, x), (x, y), (y, y), (x, d), (y, d), (d, d))]
    columns += [times(dx, dx) + times(dy, dy), times(x, dx) + times(y, dy)]
    columns += [plane.sum(1) for plane in (x, y, d)]
    sums = np.einsum("ij->i", np.stack(columns).reshape(-1, width // COLUMNS))
    return np.asarray(sums.reshape(-1, count, ROWS, COLUMNS) / (height * width / ROWS / COLUMNS))
