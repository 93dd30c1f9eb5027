"""Finds, for any grouping of a shoot's frames, the other group that each one looks most like."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from hdrgroup.grouping.arrays import Floats, slices
from hdrgroup.shoots.looks import combined, likeness
from hdrgroup.shoots.shoot import Group

UNLIKE = 0.1  # a likeness that noise reaches

Members = frozenset[Path]


class Lookalikes:
    def __init__(self, edges: Mapping[Path, Floats]) -> None:
        self._view = cache(lambda group: combined(edges[path] for path in group if path in edges))

    def noted(self, groups: Sequence[Group]) -> list[Group]:
        """The same groups, each with its `lookalike`."""
        closest = self.closest([group.members for group in groups])
        return [
            replace(group, lookalike=groups[found[0]].frames[0].path if found else None)
            for group, found in zip(groups, closest, strict=True)
        ]

    def closest(self, groups: Sequence[Members]) -> list[tuple[int, float] | None]:
        """For each group, the other's place and their likeness, unless none is like it at all."""
        views = np.array([*map(self._view, groups)])
        found: list[tuple[int, float] | None] = []
        for block in slices(len(views), 256):
            for row in likeness(views[block], views):
                row[len(found)] = 0  # the group itself
                found.append((int(row.argmax()), float(row.max())) if row.max() > UNLIKE else None)
        return found
