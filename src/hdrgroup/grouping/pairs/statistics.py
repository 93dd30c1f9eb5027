"""`pairs=default`: the statistics of two grey thumbnails."""

from dataclasses import dataclass
from typing import ClassVar

import cv2
import numpy as np

from hdrgroup.grouping.arrays import Bytes, Columns, Floats
from hdrgroup.grouping.pairs import Statistics
from hdrgroup.grouping.pairs.align import estimate, shift
from hdrgroup.grouping.pairs.comparison import Comparison
from hdrgroup.grouping.pairs.tiles import Tiles, descending, worst_patch
from hdrgroup.grouping.photos.tones import LEVELS, RANKS, average


@dataclass(frozen=True)
class Grey(Statistics):
    summarised: ClassVar[tuple[str, ...]] = (
        *("shift", "gap", "tile_correlation", "parallax"),
        *("misfit_patch", "tone_patch", "misfit_peak", "tone_peak"),
    )

    def statistics(self, pair: Comparison) -> Columns:
        dark, bright, unaligned = pair.dark, pair.bright, _likeness(pair.unaligned)
        return {
            **_exposure(dark.profiles, bright.profiles),
            **_extremes(dark.thumbnails, bright.thumbnails, dark.profiles, bright.profiles),
            **_motion(pair.motions, pair.tiles),
            **_likeness(pair.tiles),
            **_change(pair.tiles, pair.misfit, pair.tone_error),
            "contrast": np.log(pair.contrast + 0.05),
            "raw_correlation": unaligned["correlation"],
            "raw_tile_correlation": unaligned["tile_correlation"],
            "raw_parallel": unaligned["parallel"],
        }


def _exposure(dark: Floats, bright: Floats) -> Columns:
    """How far apart the two exposures are, and how much of the scene both resolve."""
    stops = np.log((bright + 2) / (258 - bright)) - np.log((dark + 2) / (258 - dark))
    return {
        "gap": np.log(average(stops.clip(0)) + 0.05),
        "crossing": np.log(average((-stops).clip(0)) + 0.002),  # a longer exposure darkens nothing
        "black": average(dark < 4),
        "white": average(bright > 250),
        "overlap": np.log(average((dark > 4) & (bright < 250)) + 0.002),
    }


def _extremes(dark: Bytes, bright: Bytes, dark_profile: Floats, bright_profile: Floats) -> Columns:
    """Whether the dark frame's lights are bright in the other, and the other's shadows dark in it.

    This is all that can be asked of two frames that resolve no part of the scene in common.
    """
    rows = []
    for a, b, profile_a, profile_b in zip(dark, bright, dark_profile, bright_profile, strict=True):
        a, b = (cv2.resize(frame, None, fx=0.5, fy=0.5) for frame in (a, b))
        lights = (LEVELS - profile_a[56]).clip(0) ** 2
        shadows = (profile_b[40] - LEVELS).clip(0) ** 2
        brighter = 1 - np.interp(LEVELS + 3, profile_b, RANKS)
        darker = np.interp(LEVELS - 2, profile_a, RANKS)
        curves = np.array([lights, brighter, shadows, darker], np.float32)
        row = []
        for (weigher, judged), (weight, fault) in (((a, b), curves[:2]), ((b, a), curves[2:])):
            weights, faults = cv2.LUT(weigher, weight), cv2.LUT(judged, fault)
            chance = cv2.mean(faults)[0]
            total = cv2.sumElems(weights)[0]
            row += [(cv2.sumElems(weights * faults)[0] + chance) / (total + 1), chance]
        rows.append(row)
    names = ("lights_missed", "lights_chance", "shadows_missed", "shadows_chance")
    return dict(zip(names, np.log(np.array(rows, np.float32).T + 0.003), strict=True))


def _motion(motions: Floats, tiles: Tiles) -> Columns:
    """How the camera moved, and what moved otherwise: parallax shows a change of place."""
    xx, xy, _, yx, yy, *_ = motions.T
    ridge = 0.05 * (tiles.xx + tiles.yy) + tiles.dd + 0.01
    across, down = tiles.xx + ridge, tiles.yy + ridge
    slip = np.hypot(down * tiles.xd - tiles.xy * tiles.yd, across * tiles.yd - tiles.xy * tiles.xd)
    slip = descending(slip / (across * down - tiles.xy**2))
    return {
        "shift": np.log(shift(motions) + 0.05),
        "zoom": np.log(np.abs(xx + yy) + 0.002),
        "roll": np.log(np.abs(xy - yx) + 0.002),
        "stretch": np.log(np.hypot(xx - yy, xy + yx) + 0.002),
        "unsettled": np.log(shift(estimate(tiles)) + 0.02),
        "parallax": np.log(slip[:, :48].mean(1) + 0.01),
        "parallax_peak": np.log(slip[:, :8].mean(1) + 0.01),
    }


def _likeness(tiles: Tiles) -> Columns:
    """How well edges agree where both frames have some, and in how many places."""
    first, second = tiles.energies
    energy = np.sqrt(first * second)
    correlation = tiles.agreement / (energy + 1e-4)
    parallel = tiles.parallel / (energy + 1e-4)
    weight = energy / (energy + 0.01 + 0.05 * energy.mean((1, 2), keepdims=True))

    def weighted(values: Floats, weights: Floats) -> Floats:
        return np.asarray((values * weights).sum((1, 2)) / (weights.sum((1, 2)) + 1e-3))

    return {
        "correlation": _opened(tiles.correlation()),
        "tile_correlation": _opened(weighted(correlation, weight)),
        "weak_tiles": _opened(weighted(correlation, weight * (1 - weight))),
        "strong_tiles": _opened(descending(correlation * weight)[:, :6].mean(1)),
        "parallel": _opened(weighted(parallel, weight)),
        "typical_tile": _opened(descending(correlation)[:, 24:60].mean(1)),
        "typical_parallel": _opened(descending(parallel)[:, 24:60].mean(1)),
        "best_parallel": _opened(descending(parallel * weight)[:, :12].mean(1)),
        "detail": np.log(energy.mean((1, 2)) + 1e-3),
        "informative": np.log(weight.sum((1, 2)) + 0.5),
        "matching": np.log((weight * correlation.clip(0) ** 4).sum((1, 2)) + 0.1),
        "clashing": np.log((weight * (1 - correlation.clip(0)) ** 4).sum((1, 2)) + 0.1),
        "imbalance": np.log(
            weighted(np.abs(first - second) / (first + second + 0.02), weight) + 0.02
        ),
    }


def _change(tiles: Tiles, misfit: Floats, tone: Floats) -> Columns:
    """Whether some part of the frame disagrees far more than the rest."""
    misfits, tones, residuals = descending(misfit), descending(tone), descending(tiles.dd)
    columns = {
        "misfit": misfits[:, 24:72].mean(1),
        "misfit_spread": misfits[:, 6:24].mean(1),
        "misfit_peak": misfits[:, :2].mean(1),
        "misfit_patch": worst_patch(misfit),
        "tone_error": tones[:, 24:72].mean(1),
        "tone_peak": tones[:, :2].mean(1),
        "tone_patch": worst_patch(tone),
        "residual": residuals[:, 24:72].mean(1),
        "residual_peak": residuals[:, :3].mean(1),
    }
    return {name: np.log(values + 0.003) for name, values in columns.items()}


def _opened(correlation: Floats) -> Floats:
    """Spread out the values near 1, where the differences that matter are."""
    return np.asarray(-np.log(1.003 - correlation.clip(-1, 1)))
