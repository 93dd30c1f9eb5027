"""Draws, from a thumbnail, the few coarse maps that exposure leaves nearly unchanged.

Exposure scales brightness, which keeps the direction of every edge and the rank of every pixel.
"""

import cv2
import numpy as np

from hdrgroup.grouping.arrays import Bytes, Floats
from hdrgroup.grouping.photos import Frames
from hdrgroup.grouping.photos.read import HEIGHT, WIDTH
from hdrgroup.grouping.photos.tones import LEVELS, RANKS

ROWS, COLUMNS, PLANES = HEIGHT // 8, WIDTH // 8, 8
TAIL = 0.04  # about this share of a frame counts as its shadows, and as its lights
# What mirroring the photo, from left to right or from top to bottom, does to each plane's sign.
MIRRORED = np.array([-1, 1, 1, -1, 1, 1, 1, 1], np.float32)
FLIPPED = np.array([1, -1, 1, -1, 1, 1, 1, 1], np.float32)

_STRETCH = np.log((LEVELS + 8) / (263 - LEVELS))  # opens up both shadows and highlights
_NEARBY = LEVELS + np.array([[0], [2.5], [-2.5]])  # a level, and what noise could make of it


def draw_planes(frames: Frames, edge_floor: float) -> Floats:
    """(n, ROWS, COLUMNS, PLANES): edge direction (4), edge presence, rank, shadows and lights."""
    each = zip(frames.thumbnails, frames.profiles, strict=True)
    return np.array([_draw(thumbnail, profile, edge_floor) for thumbnail, profile in each])


def _draw(thumbnail: Bytes, profile: Floats, edge_floor: float) -> Floats:
    planes = np.empty((PLANES, HEIGHT // 2, WIDTH // 2), np.float32)
    x, y, plus, cross, presence, *by_rank = planes
    small = _halved(cv2.LUT(thumbnail, _STRETCH))
    cv2.Sobel(small, -1, 1, 0, x, scale=1 / 8)
    cv2.Sobel(small, -1, 0, 1, y, scale=1 / 8)
    planes[:2] /= np.sqrt(x * x + y * y + edge_floor**2)  # a faint edge counts as a strong one
    # At double the angle, a thin line's two sides add up instead of cancelling.
    xx, yy = np.square(planes[:2])
    np.subtract(xx, yy, plus)
    cv2.multiply(x, y, cross, scale=2)
    cv2.addWeighted(xx, 1, yy, 1, -0.5, presence)

    rank, at_most, at_least = np.interp(_NEARBY, profile, RANKS).astype(np.float32)
    curves = rank - 0.5, 2 * np.exp(-at_most / TAIL), 2 * np.exp((at_least - 1) / TAIL)
    levels = _halved(thumbnail)
    for curve, plane in zip(curves, by_rank, strict=True):
        cv2.LUT(levels, curve, plane)
    pooled = _halved(_halved(planes.reshape(-1, WIDTH // 2)))
    return np.asarray(pooled, np.float32).reshape(PLANES, ROWS, COLUMNS).transpose(1, 2, 0)


def _halved(image: cv2.typing.MatLike) -> cv2.typing.MatLike:
    return cv2.resize(image, None, fx=0.5, fy=0.5)
