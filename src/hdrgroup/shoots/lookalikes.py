"""Finds, for any grouping of a shoot's frames, the other group that each one looks most like."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from hdrgroup.grouping.arrays import Floats
from hdrgroup.shoots.looks import Edges, combined, likeness, nearest, spectrum
from hdrgroup.shoots.shoot import Group

CANDIDATES = 10  # groups of the nearest spectra, which are then aligned and compared
UNLIKE = 0.1  # a likeness that noise reaches

Members = frozenset[Path]


class Lookalikes:
    """Remembers what it works out, so that after an edit only the changed groups cost time."""

    def __init__(self, edges: Mapping[Path, Edges]) -> None:
        def view(group: Members) -> Floats:
            return combined(edges[frame] for frame in group if frame in edges)

        self._spectrum = cache(lambda group: spectrum(view(group)))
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
        spectra = np.array([self._spectrum(group) for group in groups])
        found = []
        for one, others in enumerate(nearest(spectra, spectra, CANDIDATES + 1) if groups else ()):
            places = sorted(set(others.tolist()) - {one})
            rated = [(other, self._likeness(groups[one], groups[other])) for other in places]
            best = max(rated, key=lambda rating: rating[1], default=None)
            found.append(best if best and best[1] > UNLIKE else None)
        return found
