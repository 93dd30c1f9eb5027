"""Sums up how two retoned frames agree, tile by tile. All later statistics come from these sums."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from hdrgroup.grouping.arrays import Floats, Indices, Mask, slices

ROWS, COLUMNS = 8, 12
PIXELS_AT_ONCE = 200_000  # more overflows the cache; less leaves threads waiting on the GIL


@dataclass(frozen=True)
class Slopes:
    """What it takes to find a small motion: means over each tile, of shape (pairs, ROWS, COLUMNS).

    x and y are the slopes of the two frames' average, and d is the second frame less the first.
    """

    xx: Floats
    xy: Floats
    yy: Floats
    xd: Floats  # these three are covariances, so that a change of lighting is not read as motion
    yd: Floats
    dd: Floats
    d: Floats

    def blank(self, tiles: Mask) -> None:
        for means in vars(self).values():
            means[tiles] = 0


@dataclass(frozen=True)
class Tiles(Slopes):
    clash: Floats  # the squared slope of d
    imbalance: Floats  # half of the second frame's squared slope less the first's
    parallel: Floats  # as `agreement`, but an edge may change sign, as it does under a flash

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

    def parallelism(self) -> Floats:
        """A correlation that ignores the signs of edges, and weighs all detailed tiles alike."""
        first, second = self.energies
        energy = np.sqrt(first * second)
        floor = 0.01 + 0.1 * energy.mean((1, 2), keepdims=True)
        shares = (part / (energy + floor) for part in (self.parallel, energy))
        parallel, whole = (share.sum((1, 2)) for share in shares)
        return np.asarray(parallel / (whole + 1e-3))

    def replacing(self, rows: Indices, other: "Tiles", chosen: Mask) -> "Tiles":
        merged = {name: means.copy() for name, means in vars(self).items()}
        for name, means in merged.items():
            means[rows] = getattr(other, name)[chosen]
        return Tiles(**merged)


def compare_slopes(firsts: Floats, seconds: Floats) -> Slopes:
    """Compare two stacks of frames, of any size that the tiles divide."""
    return Slopes(*_moments(firsts, seconds, lambda x, y, d: []))


def compare(firsts: Floats, seconds: Floats) -> Tiles:
    def edges(x: Floats, y: Floats, d: Floats) -> list[Floats]:
        dx, dy = _slopes(d, 1)
        clash = dx * dx + dy * dy
        along, across = x * x + y * y - 0.25 * clash, x * dy - y * dx
        parallel = np.abs(along, out=along) - np.abs(across, out=across)
        return [_total(clash), _dot(x, dx) + _dot(y, dy), _total(parallel)]

    return Tiles(*_moments(firsts, seconds, edges))


def tile_means(planes: Floats) -> Floats:
    """(pairs, height, width), of any size that the tiles divide, to (pairs, ROWS, COLUMNS)."""
    count, height, width = planes.shape
    return np.asarray(
        planes.reshape(count, ROWS, height // ROWS, COLUMNS, width // COLUMNS).mean((2, 4))
    )


def descending(by_tile: Floats) -> Floats:
    """(pairs, ROWS * COLUMNS): each pair's tiles, the highest first."""
    return np.sort(by_tile.reshape(len(by_tile), -1))[:, ::-1]


def worst_patch(by_tile: NDArray[Any]) -> Floats:
    """The highest mean over 3 rows by 2 columns of tiles: about the size of a door."""
    tall = by_tile[:, 2:] + by_tile[:, 1:-1] + by_tile[:, :-2]
    return np.asarray((tall[:, :, 1:] + tall[:, :, :-1]).max((1, 2)) / 6)


def _moments(
    firsts: Floats, seconds: Floats, more: Callable[[Floats, Floats, Floats], list[Floats]]
) -> list[Floats]:
    count, height, width = firsts.shape
    steps = []
    for step in slices(count, PIXELS_AT_ONCE // (height * width)):
        d = seconds[step] - firsts[step]
        x, y = _slopes(firsts[step] + seconds[step], 0.5)
        sums = [*map(_total, (x, y, d)), *map(_dot, (x, x, y, x, y, d), (x, y, y, d, d, d))]
        columns = np.array([*sums, *more(x, y, d)])
        steps.append(np.einsum("qpijk->qpij", columns.reshape(*columns.shape[:3], COLUMNS, -1)))
    x, y, d, xx, xy, yy, xd, yd, dd, *rest = np.hstack(steps) * (ROWS * COLUMNS / (height * width))
    return [xx, xy, yy, xd - x * d, yd - y * d, np.maximum(dd - d * d, 0), d, *rest]


def _slopes(frames: Floats, scale: float) -> list[Floats]:
    """Across and down, in one call for the whole stack; the rows where frames meet are blanked."""
    tall = frames.reshape(-1, frames.shape[2])
    both = [
        np.reshape(cv2.Sobel(tall, -1, dx, 1 - dx, scale=scale / 8), frames.shape) for dx in (1, 0)
    ]
    for slope in both:
        slope[:, 0] = slope[:, -1] = 0
    return [np.asarray(slope, np.float32) for slope in both]


def _total(plane: Floats) -> Floats:
    """The sum down each column of each row of tiles."""
    return np.asarray(np.einsum("pijk->pik", _bands(plane)))


def _dot(a: Floats, b: Floats) -> Floats:
    """`_total(a * b)`, in one pass."""
    return np.asarray(np.einsum("pijk,pijk->pik", _bands(a), _bands(b)))


def _bands(plane: Floats) -> Floats:
    return plane.reshape(len(plane), ROWS, -1, plane.shape[2])
