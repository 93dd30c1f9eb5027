"""Gives two frames a common tone curve, aligns them, and sums up what still differs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hdrgroup.grouping.arrays import Floats
from hdrgroup.grouping.pairs.align import align, estimate, shift
from hdrgroup.grouping.pairs.tiles import COLUMNS, ROWS, Tiles, compare, descending
from hdrgroup.grouping.photos import Frames
from hdrgroup.grouping.photos.tones import average, common_profile, retone

LOST = 0.05  # an alignment that costs this much correlation has gone astray, and is dropped

# (pairs, *CHANGES): for edges and for tone, the log of each tile's disagreement over the median's.
Changes = NDArray[np.int8]
CHANGES = (2, ROWS * COLUMNS)
STEPS = 16  # to each unit of the log


@dataclass(frozen=True)
class Comparison:
    """A batch of pairs, with all that statistics are made from."""

    dark: Frames
    bright: Frames
    firsts: Floats  # (pairs, HEIGHT, WIDTH) the darker thumbnails, on the common tone curve
    seconds: Floats  # the brighter ones, likewise, and not aligned: see `align.undo`
    contrast: Floats  # (pairs,) the standard deviation of the common grey levels
    motions: Floats  # (pairs, 8) from the first to the second
    tiles: Tiles  # once the motion is undone
    unaligned: Tiles

    @cached_property
    def misfit(self) -> Floats:
        """(pairs, ROWS, COLUMNS): how much each tile disagrees in its edges."""
        first, second = self.tiles.energies
        noise = descending(self.tiles.clash)[:, 48, None, None]
        return self.tiles.clash / (first + second + 4 * noise + 0.1)

    @cached_property
    def tone_error(self) -> Floats:
        """Likewise, in its grey levels."""
        return np.sqrt(self.tiles.d**2 + self.tiles.dd) / (self.contrast[:, None, None] + 1)

    @property
    def changes(self) -> Changes:
        return map_changes(self.misfit, self.tone_error)


def compare_frames(
    dark: Frames, bright: Frames, steady_shift: float, steady_correlation: float
) -> Comparison:
    """Only a pair that moved more, or correlates less, than a steady one is aligned."""
    common = common_profile(dark.profiles, bright.profiles)
    firsts, seconds = (retone(side.thumbnails, side.profiles, common) for side in (dark, bright))
    raw = tiles = compare(firsts, seconds)
    motions = estimate(raw)
    moved = np.flatnonzero(
        (shift(motions) > steady_shift) | (raw.correlation() < steady_correlation)
    )
    if len(moved):
        found, aligned = align(firsts[moved], seconds[moved])
        better = aligned.parallelism() > raw.parallelism()[moved] - LOST
        motions[moved[better]] = found[better]
        tiles = raw.replacing(moved[better], aligned, better)
    contrast = np.sqrt(average((common - average(common)[:, None]) ** 2))
    return Comparison(dark, bright, firsts, seconds, contrast, motions, tiles, raw)


def map_changes(misfit: Floats, tone_error: Floats) -> Changes:
    logs = np.log(np.stack([misfit, tone_error], 1).reshape(-1, *CHANGES) + 0.005)
    logs -= np.sort(logs)[..., CHANGES[1] // 2, None]
    return np.asarray(np.rint(STEPS * logs).clip(0, 127), np.int8)
