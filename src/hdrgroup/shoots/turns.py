"""Finds the frames whose pixels a viewer has turned by a quarter, away from their bracket's.

The pipeline sees an upright picture mirrored about its diagonal. Mirrored once more, across or
down, that is the picture turned one way or the other.
"""

from collections.abc import Sequence

import numpy as np

from hdrgroup.grouping.arrays import Floats
from hdrgroup.shoots.looks import SAME_SCENE, Look, combined, layout, likeness

CANDIDATES = 3


def find_turns(
    groups: Sequence[Sequence[int]], looks: dict[int, Look], upright: set[int]
) -> dict[int, int]:
    """For each upright frame that then matches a level group, the axis to mirror it along."""

    def view(rows: Sequence[int]) -> Floats:
        return combined(looks[row].edges for row in rows if row in looks)

    standing = [rows for rows in groups if upright.issuperset(rows)]
    level = [view(rows) for rows in groups if upright.isdisjoint(rows)] if standing else []
    layouts = np.array([*map(layout, level)])

    def match(edges: Floats) -> float:
        nearest = np.argsort(-layouts @ layout(edges))[:CANDIDATES]
        return max(likeness(edges, level[place]) for place in nearest)

    turns: dict[int, int] = {}
    for rows in standing if level else ():
        matches = [match(_mirrored(view(rows), axis)) for axis in (0, 1)]
        if max(matches) > SAME_SCENE:
            turns |= dict.fromkeys(rows, int(np.argmax(matches)))
    return turns


def _mirrored(edges: Floats, axis: int) -> Floats:
    """The slope along that axis changes its sign."""
    return np.asarray(np.flip(edges, axis) * np.array((-1, 1) if axis else (1, -1), np.float32))
