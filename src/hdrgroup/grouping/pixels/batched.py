"""The primitives of `opencv.py` on MLX arrays. None of them makes the host wait for the device."""

from functools import cache, reduce

import mlx.core as mx
import numpy as np

from hdrgroup.grouping.arrays import Floats

PIXELS_AT_ONCE = 2**31


def needed(wanted: mx.array) -> mx.array:
    """All of them: to know which are wanted, the host would have to wait."""
    return mx.arange(len(wanted))


def histograms(frames: mx.array) -> mx.array:
    return mx.zeros(256 * len(frames)).at[_bins(frames)].add(1).reshape(-1, 256)


def interpolate(points: mx.array, known: mx.array, values: mx.array) -> mx.array:
    points = mx.clip(points, known[:, :1], known[:, -1:])
    above = (known[:, None, :-1] <= points[..., None]).sum(2)
    values = mx.broadcast_to(values, known.shape)
    left, right = (mx.take_along_axis(known, index, 1) for index in (above - 1, above))
    low, high = (mx.take_along_axis(values, index, 1) for index in (above - 1, above))
    return low + (high - low) * mx.where(right > left, (points - left) / (right - left), 1)


def look_up(frames: mx.array, curves: mx.array, blur: bool = False) -> mx.array:
    found = curves.flatten()[_bins(frames)]
    return _filtered(found, (1, 2, 1), 1) if blur else found


def halve(frames: mx.array) -> mx.array:
    rows = frames[:, ::2].astype(mx.float32) + frames[:, 1::2]
    means = (rows[..., ::2] + rows[..., 1::2]) / 4
    return (means + 0.5).astype(mx.uint8) if frames.dtype == mx.uint8 else means


def halve_smoothly(frames: mx.array) -> mx.array:
    return _filtered(frames, (1, 4, 6, 4, 1), 2)


def slopes(frames: mx.array) -> tuple[mx.array, mx.array]:
    x, y = frames[..., 2:] - frames[..., :-2], frames[:, 2:] - frames[:, :-2]
    x, y = x[:, 1:] + x[:, :-1], y[..., 1:] + y[..., :-1]
    rim = [(0, 0), (1, 1), (1, 1)]
    return mx.pad(x[:, 1:] + x[:, :-1], rim), mx.pad(y[..., 1:] + y[..., :-1], rim)


def warp(frames: mx.array, homographies: mx.array) -> mx.array:
    count, height, width = frames.shape
    entries = homographies.transpose(1, 2, 0)[..., None, None]
    columns, rows = mx.arange(width), mx.arange(height)[:, None]
    x, y, scale = (row[0] * columns + (row[1] * rows + row[2]) for row in entries)
    x, y = mx.clip(x / scale, 0, width - 1), mx.clip(y / scale, 0, height - 1)
    left, top = mx.minimum(mx.floor(x), width - 2), mx.minimum(mx.floor(y), height - 2)
    corner = (top * width + left).astype(mx.int32) + height * width * mx.arange(count)[
        :, None, None
    ]
    a, b, c, d = (frames.flatten()[corner + step] for step in (0, 1, width, width + 1))
    upper, lower = a + (b - a) * (x - left), c + (d - c) * (x - left)
    return upper + (lower - upper) * (y - top)


def correlate(firsts: mx.array, seconds: mx.array) -> mx.array:
    first, second = (mx.fft.fft2(field[..., 0] + 1j * field[..., 1]) for field in (firsts, seconds))
    return mx.real(mx.fft.ifft2(second * mx.conj(first)))


def sum_tiles(terms: list[tuple[mx.array, ...]], rows: int, columns: int) -> mx.array:
    _, height, width = terms[0][0].shape
    down, across = (
        mx.array(np.eye(tiles, dtype=np.float32).repeat(side // tiles, 1))
        for tiles, side in ((rows, height), (columns, width))
    )
    return down @ mx.stack([reduce(mx.multiply, term) @ across.T for term in terms])


def solve(matrices: mx.array, vectors: mx.array) -> mx.array:
    """By Gauss-Jordan elimination, as `mx.linalg.solve` runs only on the CPU."""
    table = mx.concatenate([matrices, vectors], 2)
    for pivot, is_pivot in enumerate(mx.eye(matrices.shape[1])[..., None]):
        row = table[:, pivot, None] / table[:, pivot, pivot, None, None]
        table = mx.where(is_pivot, row, table - table[:, :, pivot, None] * row)
    return table[..., -1:]


def _bins(frames: mx.array) -> mx.array:
    """Each pixel's place in a table with 256 entries for each frame."""
    return frames + 256 * mx.arange(len(frames))[:, None, None]


def _filtered(frames: mx.array, taps: tuple[int, ...], stride: int) -> mx.array:
    down, across = (mx.array(_banded(side, taps, stride)) for side in frames.shape[1:])
    return down @ (frames @ across.T)


@cache
def _banded(side: int, taps: tuple[int, ...], stride: int) -> Floats:
    """The matrix that filters a line of pixels, which is mirrored at its ends."""
    pixels = np.pad(np.eye(side), ((len(taps) // 2,) * 2, (0, 0)), "reflect")
    rows = sum(tap * pixels[start : start + side] for start, tap in enumerate(taps)) / sum(taps)
    return np.asarray(rows, np.float32)[::stride].copy()
