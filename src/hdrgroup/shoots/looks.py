"""What a frame looks like, by measures that need no weights and hold across exposures."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from hdrgroup.grouping.arrays import Bytes, Floats, Indices, slices

Edges = NDArray[np.int8]  # (32, 48, 2) the gradient of the log grey level, across and down
GRID = 48, 32
ZOOMS = 0.88, 1, 1.14
SAME_SCENE = 0.6  # a likeness that different rooms seldom reach

_WINDOW = np.sqrt(np.outer(*(np.hanning(side + 2)[1:-1] for side in GRID[::-1])))[..., None]


@dataclass(frozen=True, eq=False)
class Look:
    brightness: float  # the mean grey level
    showing: float  # the share of the frame that stands out from black, or from white
    edges: Edges

    @classmethod
    def of(cls, thumbnail: Bytes) -> "Look":
        showing = min((thumbnail > 16).mean(), (thumbnail < 243).mean())
        return cls(float(thumbnail.mean()), float(showing), edges_of(thumbnail))

    @property
    def faint(self) -> bool:
        return self.showing < 0.01

    @property
    def blank(self) -> bool:
        return self.showing < 0.0005


def edges_of(thumbnail: Bytes) -> Edges:
    levels = cv2.GaussianBlur(np.log(thumbnail.astype(np.float32) + 8), (0, 0), 1)
    slopes = np.dstack([cv2.Sobel(levels, -1, 1, 0), cv2.Sobel(levels, -1, 0, 1)]).astype(
        np.float32
    )
    slopes /= np.sqrt(np.hypot(slopes[..., :1], slopes[..., 1:]) + 0.02)  # lest a window rule
    pooled = np.asarray(cv2.resize(slopes, GRID, interpolation=cv2.INTER_AREA))
    return np.asarray(np.rint(pooled * 64).clip(-127, 127), np.int8)


def combined(frames: Iterable[Edges]) -> Floats:
    """A group's edges: its dark frames show the windows, and its bright ones the corners."""
    return np.asarray(sum(frames, np.zeros((*GRID[::-1], 2), np.float32)))


def likeness(first: Floats, second: Floats) -> float:
    """The best correlation of two pictures' edges, within a shift of a sixth and a small zoom."""
    down, across = first.shape[0] // 6, first.shape[1] // 6
    middle = first[down:-down, across:-across]
    if not np.ptp(middle, axis=(0, 1)).any():  # OpenCV calls a flat pattern a perfect match
        return 0.0
    zoomed = (cv2.resize(second, None, fx=zoom, fy=zoom) for zoom in ZOOMS)
    return max(float(cv2.matchTemplate(z, middle, cv2.TM_CCOEFF_NORMED).max()) for z in zoomed)


def spectrum(edges: Floats) -> Floats:
    """The strength of each spatial frequency in the edges, which a shift leaves as it is."""
    amplitudes = np.sqrt(np.abs(np.fft.rfft2(edges * _WINDOW, axes=(0, 1)))).ravel()
    return _unit(amplitudes.astype(np.float32))


def nearest(queries: Floats, gallery: Floats, count: int) -> Indices:
    """For each spectrum, the places of the few in the gallery that are worth aligning with it."""
    usual, count = gallery.mean(0), min(count, len(gallery))
    queries, gallery = _unit(queries - usual), _unit(gallery - usual)
    blocks = (queries[block] @ gallery.T for block in slices(len(queries), 1024))
    return np.concatenate([np.argpartition(-each, count - 1)[:, :count] for each in blocks])


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6))
