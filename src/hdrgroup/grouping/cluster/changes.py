"""What the place where pairs disagree says about a merge.

A door that was opened between two brackets shows in the same tiles of every pair across them, and
in no pair inside either. A passer-by shows in only some pairs, and leaves move inside brackets too.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdrgroup.grouping.arrays import Columns, Floats, Indices, Mask, named, summarise
from hdrgroup.grouping.pairs.comparison import STEPS, Changes
from hdrgroup.grouping.pairs.tiles import COLUMNS, ROWS, worst_patch

KINDS = "edges", "tone"


def lasting_change(
    across: Changes, owners: Indices, inside: Changes, groups: Indices, candidates: Indices
) -> Columns:
    """A row for each candidate, from the links that it owns and those inside its two `groups`.

    One that owns no link gets zeros.
    """
    asked, owners = np.unique(owners, return_inverse=True)
    always, often, ever = summarise(across, owners, len(asked))
    known, sides = np.unique(candidates[asked], return_inverse=True)
    _, mean, most = summarise(inside, np.searchsorted(known, groups), len(known))
    first, second = sides.reshape(-1, 2).T
    usual, worst = (np.maximum(inner[first], inner[second]) for inner in (mean, most))

    tile = (often - usual).argmax(2)[..., None]
    at_tile = {"always": always, "often": often, "usual": usual, "worst": worst}
    values = {
        **{name: np.take_along_axis(each, tile, 2)[..., 0] for name, each in at_tile.items()},
        "always_patch": _patch(always - usual),
        "often_patch": _patch(often - worst),
        "ever_patch": _patch(ever - worst),
        "always_peak": (always - usual).max(2),
    }
    return _columns(values, asked, len(candidates))


def against_rival(own: Changes, rival: Changes, contested: Mask) -> Columns:
    """A patch that is wrong in only one of a frame's two links tells which twin is its sibling."""
    excess = own.astype(np.int16) - rival
    values = {"own_patch": _patch(excess), "other_patch": _patch(-excess)}
    return _columns(values, np.flatnonzero(contested), len(contested))


def _patch(by_tile: NDArray[Any]) -> Floats:
    return np.asarray(worst_patch(by_tile.reshape(-1, ROWS, COLUMNS))).reshape(-1, len(KINDS))


def _columns(values: Columns, rows: Indices, count: int) -> Columns:
    table = np.zeros((count, len(KINDS) * len(values)), np.float32)
    table[rows] = np.hstack([*values.values()]) / STEPS
    return named((f"{name}.{kind}" for name in values for kind in KINDS), table)
