"""Finds the turn of the camera between two retoned frames, and undoes it.

A motion is the 8 numbers by which a homography differs from the identity, in coordinates that run
from -1 to 1 across the frame. A turn is always such a motion; a step sideways leaves parallax.
"""

import cv2
import numpy as np

from hdrgroup.grouping.arrays import Floats, Mask
from hdrgroup.grouping.pairs.tiles import COLUMNS, ROWS, Slopes, Tiles, compare, compare_slopes
from hdrgroup.grouping.photos.read import HEIGHT, WIDTH

REACH = 8  # the largest shift searched for, in pixels of a half-size thumbnail
REFINEMENTS = 3
_NEAR = np.r_[: REACH + 1, -REACH:0]  # no shift comes first, and so wins a tie

_X, _Y = np.meshgrid(
    (2 * np.arange(COLUMNS) + 1 - COLUMNS) / COLUMNS, (2 * np.arange(ROWS) + 1 - ROWS) / COLUMNS
)
_0, _1 = np.zeros_like(_X), np.ones_like(_X)
# How each number of a motion moves each tile: (2, tiles, 8).
_FLOW = np.array(
    [[_X, _Y, _1, _0, _0, _0, -_X * _X, -_X * _Y], [_0, _0, _0, _X, _Y, _1, -_X * _Y, -_Y * _Y]]
).reshape(2, 8, -1).transpose(0, 2, 1)  # fmt: skip
# Where the tiles leave a motion open, prefer a shift to a stretch, and that to a keystone.
_RIDGE = np.diag([0.3, 0.3, 0.03, 0.3, 0.3, 0.03, 2, 2])


def flow(motions: Floats) -> Floats:
    """How far each tile moves, in pixels of thumbnail: (pairs, 2, tiles)."""
    return np.asarray(np.einsum("ctk,pk->pct", _FLOW, motions) * WIDTH / 2, np.float32)


def shift(motions: Floats) -> Floats:
    """How far the average tile moves, in pixels of thumbnail."""
    return np.asarray(np.linalg.norm(flow(motions), axis=1).mean(1))


def estimate(tiles: Slopes, width: int = WIDTH) -> Floats:
    """One Lucas-Kanade step: the small motion that best explains what differs.

    A tile counts for less the more it differs, so that a passer-by does not drag the frame along.
    """
    noise = tiles.dd.mean((1, 2), keepdims=True) * 0.3 + 1e-3
    trust = 1 / (tiles.dd + noise + 0.02 * (tiles.xx + tiles.yy))
    xx, xy, yy, xd, yd = (
        (trust * mean).reshape(len(trust), -1, 1)
        for mean in (tiles.xx, tiles.xy, tiles.yy, tiles.xd, tiles.yd)
    )
    across, down = _FLOW
    curvature = across.T @ (xx * across + xy * down) + down.T @ (xy * across + yy * down)
    pull = across.T @ xd + down.T @ yd
    step = np.linalg.solve(curvature + _RIDGE, -pull)[..., 0]
    return np.asarray(step * 2 / width, np.float32)


def align(firsts: Floats, seconds: Floats) -> tuple[Floats, Tiles]:
    """The motion from each first frame to its second, and their comparison once it is undone."""
    small_firsts, small_seconds = _halve(firsts), _halve(seconds)
    motions = np.zeros((len(firsts), 8), np.float32)
    for motion, first, second in zip(motions, small_firsts, small_seconds, strict=True):
        motion[[2, 5]] = _best_shift(first, second)
    for _ in range(REFINEMENTS):
        slopes = compare_slopes(small_firsts, undo(small_seconds, motions))
        slopes.blank(_out_of_frame(motions))
        motions = (motions + estimate(slopes, WIDTH // 2)).clip(-0.25, 0.25)
    tiles = compare(firsts, undo(seconds, motions))
    tiles.blank(_out_of_frame(motions))
    return motions, tiles


def _halve(frames: Floats) -> Floats:
    return np.array([cv2.pyrDown(frame) for frame in frames], np.float32)


def _best_shift(first: Floats, second: Floats) -> tuple[float, float]:
    """The peak of the cross-correlation of the frames' edges.

    Edges are taken at double their angle, as a flash can turn a bright window into a dark one.
    """
    spectra = []
    for frame in (first, second):
        x, y = (cv2.Sobel(frame, -1, across, 1 - across, ksize=1) for across in (1, 0))
        xx, yy = x * x, y * y
        power = np.sqrt(xx + yy + 0.2)
        power *= np.sqrt(power)  # holds strong edges back
        spectra.append(cv2.dft(cv2.merge([(xx - yy) / power, 2 * x * y / power])))
    surface = cv2.idft(cv2.mulSpectrums(spectra[1], spectra[0], 0, conjB=True))
    down, across = divmod(int(surface[_NEAR][:, _NEAR, 0].argmax()), len(_NEAR))
    return 4 * _NEAR[across] / WIDTH, 4 * _NEAR[down] / WIDTH


def undo(frames: Floats, motions: Floats) -> Floats:
    """Move (pairs, height, width) second frames, of any size, onto their first ones."""
    count, height, width = frames.shape
    to_pixels = np.array([[width, 0, width - 1], [0, width, height - 1], [0, 0, 2]]) / 2
    homographies = np.eye(3) + np.column_stack([motions, np.zeros(count)]).reshape(-1, 3, 3)
    homographies = to_pixels @ homographies @ np.linalg.inv(to_pixels)
    warped = np.empty_like(frames)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for frame, homography, out in zip(frames, homographies, warped, strict=True):
        cv2.warpPerspective(frame, homography, (width, height), out, flags, cv2.BORDER_REPLICATE)
    return warped


def _out_of_frame(motions: Floats) -> Mask:
    """The tiles of the first frame that the second has lost more than 2 pixels of."""
    across, down = flow(motions).reshape(-1, 2, ROWS, COLUMNS).swapaxes(0, 1)
    margin = WIDTH / COLUMNS / 2 - 2
    return np.asarray(
        (np.abs(_X * WIDTH / 2 + across) > WIDTH / 2 - margin)
        | (np.abs(_Y * WIDTH / 2 + down) > HEIGHT / 2 - margin)
    )
