"""Where in the frame a pair disagrees, and what that place says about a merge.

A door that was opened between two brackets shows in the same tiles of every pair across them, and
in no pair inside either. A passer-by shows in only some pairs, and leaves move inside brackets too.
"""

import numpy as np
from numpy.typing import NDArray

from hdrgroup.grouping.arrays import Floats, Indices, summarise
from hdrgroup.grouping.tiles import COLUMNS, ROWS, worst_patch

# (pairs, *SHAPE): for edges and for tone, the log of each tile's disagreement over the median's.
Changes = NDArray[np.int8]
SHAPE = (2, ROWS * COLUMNS)
STEPS = 16  # to each unit of the log


def map_changes(misfit: Floats, tone: Floats) -> Changes:
    logs = np.log(np.stack([misfit, tone], 1).reshape(-1, *SHAPE) + 0.005)
    logs -= np.sort(logs)[..., SHAPE[1] // 2, None]
    return np.asarray(np.rint(STEPS * logs).clip(0, 127), np.int8)


def lasting_change(
    across: Changes, owners: Indices, inside: Changes, groups: Indices, candidates: Indices
) -> Floats:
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
    columns = [
        *(np.take_along_axis(each, tile, 2)[..., 0] for each in (always, often, usual, worst)),
        *(_patch(excess) for excess in (always - usual, often - worst, ever - worst)),
        (always - usual).max(2),
    ]
    rows = np.zeros((len(candidates), 2 * len(columns)), np.float32)
    rows[asked] = np.hstack(columns) / STEPS
    return rows


def against_rival(own: Changes, rival: Changes) -> Floats:
    """A patch that is wrong in only one of a frame's two offers tells which twin is its sibling."""
    excess = own.astype(np.int16) - rival
    return np.hstack([_patch(excess), _patch(-excess)]) / STEPS


def _patch(by_tile: NDArray[np.number]) -> Floats:
    return worst_patch(by_tile.reshape(-1, ROWS, COLUMNS)).reshape(-1, SHAPE[0])
