"""Finds the frames whose pixels a viewer has turned by a quarter, away from their bracket's.

The pipeline sees an upright picture mirrored about its diagonal. Mirrored once more, across or
down, that is the picture turned one way or the other.
"""

from collections.abc import Sequence

import numpy as np

from hdrgroup.grouping.arrays import Floats
from hdrgroup.shoots.looks import SAME_SCENE, Look, combined, likeness, nearest, spectrum

CANDIDATES = 5


def find_turns(
    groups: Sequence[Sequence[int]], looks: dict[int, Look], upright: set[int]
) -> dict[int, int]:
    """For each upright frame that then matches a level group, the axis to mirror it along."""

    def view(rows: Sequence[int]) -> Floats:
        return combined(looks[row].edges for row in rows if row in looks)

    standing = [rows for rows in groups if upright.issuperset(rows)]
    level = [view(rows) for rows in groups if upright.isdisjoint(rows)] if standing else []
    if not level:
        return {}
    turned = [_mirrored(view(rows), axis) for rows in standing for axis in (0, 1)]
    queries, gallery = (np.array([*map(spectrum, views)]) for views in (turned, level))
    matches = [
        max(likeness(edges, level[place]) for place in places)
        for edges, places in zip(turned, nearest(queries, gallery, CANDIDATES), strict=True)
    ]
    return {
        row: int(both.argmax())
        for rows, both in zip(standing, np.reshape(matches, (-1, 2)), strict=True)
        for row in rows
        if both.max() > SAME_SCENE
    }


def _mirrored(edges: Floats, axis: int) -> Floats:
    """The slope along that axis changes its sign."""
    return np.asarray(np.flip(edges, axis) * np.array((-1, 1) if axis else (1, -1), np.float32))
