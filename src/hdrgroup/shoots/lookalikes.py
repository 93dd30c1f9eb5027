"""Finds, for any grouping of a shoot's frames, the other group that each one looks most like."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from hdrgroup.grouping.arrays import Floats, slices
from hdrgroup.shoots.looks import Edges, combined, layout, likeness
from hdrgroup.shoots.shoot import Group

CANDIDATES = 10  # groups of the nearest layout, which are then aligned and compared
UNLIKE = 0.1  # a likeness that noise reaches

Members = frozenset[Path]


class Lookalikes:
    """Remembers what it works out, so that after an edit only the changed groups cost time."""

    def __init__(self, edges: Mapping[Path, Edges]) -> None:
        def view(group: Members) -> Floats:
            return combined(edges[frame] for frame in group if frame in edges)

        self._layout = cache(lambda group: layout(view(group)))
        self._likeness = cache(lambda first, second: likeness(view(first), view(second)))

    def noted(self, groups: Sequence[Group]) -> list[Group]:
        """The same groups, each with its `lookalike`."""
        closest = self.closest([group.members for group in groups])
        return [
            replace(group, lookalike=groups[found[0]].frames[0].path if found else None)
            for group, found in zip(groups, closest, strict=True)
        ]

    def closest(self, groups: Sequence[Members]) -> list[tuple[int, float] | None]:
        """For each group, the other's place and their likeness, unless none is like it at all."""
        layouts = np.array([self._layout(group) for group in groups])
        count = min(CANDIDATES + 1, len(groups))
        found = []
        for block in slices(len(groups), 1024):
            nearest = np.argpartition(-layouts[block] @ layouts.T, count - 1)[:, :count]
            for one, others in enumerate(nearest.tolist(), block.start):
                rated = [(o, self._likeness(groups[one], groups[o])) for o in others if o != one]
                best = max(sorted(rated), key=lambda rating: rating[1], default=None)
                found.append(best if best and best[1] > UNLIKE else None)
        return found
