"""The primitives on NumPy arrays, which are the fastest on a CPU. Frames are (n, height, width)."""

import cv2
import numpy as np

from hdrgroup.grouping.arrays import Array, Bytes, Floats, Indices, Mask

PIXELS_AT_ONCE = 100_000  # more overflows the cache; less leaves threads waiting on the GIL
_SPAN = 1024  # more than any row that `interpolate` is given spans


def needed(wanted: Mask) -> Indices:
    """The rows to work on, if only some are wanted."""
    return np.flatnonzero(wanted)


def histograms(frames: Bytes) -> Floats:
    """(n, 256): how many pixels have each level."""
    return np.array([cv2.calcHist([frame], [0], None, [256], [0, 256]).ravel() for frame in frames])


def interpolate(points: Floats, known: Floats, values: Floats) -> Floats:
    """`np.interp` for each row of `known`. The others may have one row, which all then share."""
    apart = _SPAN * np.arange(len(known), dtype=np.float64)[:, None]  # so that one call does all
    points = np.clip(points, known[:, :1], known[:, -1:]) + apart
    values = np.broadcast_to(values, known.shape).ravel()
    return np.asarray(np.interp(points, (known + apart).ravel(), values), np.float32)


def look_up(frames: Bytes, curves: Floats, blur: bool = False) -> Floats:
    """Each frame through its own (256,) curve, and then perhaps a 3 by 3 binomial filter."""
    found = np.empty(frames.shape, np.float32)
    for frame, curve, out in zip(frames, curves, found, strict=True):
        if blur:
            cv2.GaussianBlur(cv2.LUT(frame, curve), (3, 3), 0, out)
        else:
            cv2.LUT(frame, curve, out)
    return found


def halve(frames: Array) -> Array:
    """The mean of each 2 by 2 block, which is rounded for bytes."""
    count, height, width = frames.shape
    tall = cv2.resize(frames.reshape(-1, width), None, fx=0.5, fy=0.5)
    return np.asarray(tall, frames.dtype).reshape(count, height // 2, width // 2)


def halve_smoothly(frames: Floats) -> Floats:
    """Every other pixel, after a 5 by 5 binomial filter."""
    return np.array([cv2.pyrDown(frame) for frame in frames], np.float32)


def slopes(frames: Floats) -> tuple[Floats, Floats]:
    """Sobel's filter, which gives 8 times the slope across and down. The rim is zero."""
    flat, width = frames.reshape(-1), frames.shape[2]
    both = np.empty((2, *frames.shape), np.float32)
    for out, along, beside in zip(both.reshape(2, -1), (1, width), (width, 1), strict=True):
        steps = flat[2 * along :] - flat[: -2 * along]
        steps = steps[beside:] + steps[:-beside]
        np.add(steps[beside:], steps[:-beside], out[width + 1 : -width - 1])
    both[:, :, 0] = both[:, :, -1] = both[..., 0] = both[..., -1] = 0
    return both[0], both[1]


def warp(frames: Floats, homographies: Floats) -> Floats:
    """Sample each frame where its (3, 3) homography takes each pixel. The rim extends outwards."""
    warped = np.empty_like(frames)
    size, flags = frames.shape[:0:-1], cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    for frame, homography, out in zip(frames, homographies, warped, strict=True):
        cv2.warpPerspective(frame, homography, size, out, flags, cv2.BORDER_REPLICATE)
    return warped


def correlate(firsts: Floats, seconds: Floats) -> Floats:
    """The circular cross-correlation of (n, height, width, 2) fields, summed over the last axis."""
    surfaces = np.empty(firsts.shape[:3], np.float32)
    for first, second, out in zip(firsts, seconds, surfaces, strict=True):
        product = cv2.mulSpectrums(cv2.dft(second), cv2.dft(first), 0, conjB=True)
        out[:] = cv2.idft(product, flags=cv2.DFT_SCALE)[..., 0]
    return surfaces


def sum_tiles(terms: list[tuple[Floats, ...]], rows: int, columns: int) -> Floats:
    """(terms, n, rows, columns): the sums of each term, a stack of frames or a product of two."""
    count, height, width = terms[0][0].shape
    sums = np.empty((len(terms), count * rows, width), np.float32)
    for term, out in zip(terms, sums, strict=True):
        bands = [factor.reshape(count * rows, -1, width) for factor in term]
        if len(bands) == 1:
            np.matmul(np.ones(height // rows, np.float32), bands[0], out)
        else:
            np.einsum("ijk,ijk->ik", *bands, out=out)
    across = np.ones(width // columns, np.float32)
    return np.asarray(sums.reshape(-1, len(across)) @ across).reshape(-1, count, rows, columns)


def solve(matrices: Floats, vectors: Floats) -> Floats:
    """For (n, k, k) positive definite matrices, and (n, k, 1) vectors."""
    return np.asarray(np.linalg.solve(matrices, vectors), np.float32)
