"""Reads the pipeline's trace to find the link, and the stage, that lost a true group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdrgroup.evaluation.grouper import Cause
from hdrgroup.grouping import Grouping
from hdrgroup.grouping.arrays import Floats, Indices, Mask
from hdrgroup.grouping.embed import SCALE
from hdrgroup.grouping.models import Models
from hdrgroup.grouping.pairs import PairTable
from hdrgroup.grouping.statistics import NAMES


class _Pairs:
    """Finds the pairs that touch a few frames without reading the rest."""

    def __init__(self, pairs: Indices) -> None:
        self.pairs = pairs
        self._order = np.argsort(pairs.ravel())
        self._ends = pairs.ravel()[self._order]

    def touching(self, frames: Indices) -> Indices:
        spans = np.searchsorted(self._ends, np.column_stack([frames, frames + 1]))
        return np.unique(np.concatenate([self._order[start:stop] for start, stop in spans]) // 2)


@dataclass(frozen=True)
class Diagnosis:
    grouping: Grouping
    table: PairTable
    models: Models

    def explain(self, rows: list[int]) -> Cause:
        """Blame the first false merge or, with none, the last refusal to join the pieces."""
        for row in rows:
            if why := self.grouping.unreadable.get(row):
                return Cause("unreadable", f"A file could not be read: {why}.")
        frames = np.unique(np.searchsorted(self._digests, self.table.photos.digests[rows]))
        deciding, odds, merged = self._hearings
        heard = deciding.touching(frames)
        inside = np.isin(deciding.pairs[heard], frames).all(1)
        if len(false_merges := heard[merged[heard] & ~inside]):
            first = false_merges[0]
            return self._misjudged(deciding.pairs[first], odds[first], belong=False)
        if len(refusals := heard[self._across(deciding.pairs[heard], frames)]):
            last = refusals[-1]
            return self._misjudged(deciding.pairs[last], odds[last], belong=True)
        pairs = frames[np.column_stack(np.triu_indices(len(frames), 1))]
        if not len(pairs := pairs[self._across(pairs, frames)]):
            return Cause("identical pictures", "The same picture is in another true group too.")
        listed = self._shortlist.pairs[self._shortlist.touching(frames)]
        if len(listed := listed[self._across(listed, frames)]):
            reason = "The pieces were shortlisted, but too far down to be compared."
            return self._cause("never shortlisted", reason, listed[0])
        reason = "No shortlisted pair joins the pieces. The link shown is their most similar."
        return self._cause("never shortlisted", reason, pairs[self._similarity(pairs).argmax()])

    def _misjudged(self, pair: Indices, odds: float, *, belong: bool) -> Cause:
        statistics = self.table.measured(self.grouping.trace.frames[pair[None]])["statistics"]
        alike = self.models.pair(statistics)[0] > 0
        opinion = f"The pair model took the link for {'one view' if alike else 'two views'}"
        outcome = "the pieces were left apart" if belong else "the groups were merged"
        if alike == belong:
            return self._cause("clustering", f"{opinion}, yet {outcome}.", pair, merge_odds=odds)
        return self._cause("pair misjudged", f"{opinion}, and {outcome}.", pair, merge_odds=odds)

    def _cause(self, stage: str, reason: str, pair: Indices, **more: float) -> Cause:
        rows = self.grouping.trace.frames[pair]
        statistics = self.table.measured(rows[None])["statistics"]
        evidence = {
            "similarity": self._similarity(pair[None])[0],
            "pair_odds": self.models.pair(statistics)[0],
            **more,
        }
        return Cause(
            stage,
            reason,
            link=tuple(rows[np.argsort(self.table.photos.exposures[rows])].tolist()),
            evidence={name: round(float(value), 3) for name, value in evidence.items()},
            statistics={n: round(float(v), 3) for n, v in zip(NAMES, statistics[0], strict=True)},
        )

    def _across(self, pairs: Indices, frames: Indices) -> Mask:
        """Which pairs lie within `frames`, and ended in two predicted groups."""
        first, second = self.grouping.trace.rounds[-1].labels[pairs].T
        return np.asarray(np.isin(pairs, frames).all(1) & (first != second))

    def _similarity(self, pairs: Indices) -> Floats:
        first, second = self.table.photos.embeddings[self.grouping.trace.frames[pairs].T]
        return np.asarray((first.astype(np.float32) * second).sum(1) / SCALE**2)

    @cached_property
    def _digests(self) -> np.ndarray:
        return self.table.photos.digests[self.grouping.trace.frames]  # rising, as frames are sorted

    @cached_property
    def _shortlist(self) -> _Pairs:
        return _Pairs(self.grouping.trace.shortlist.pairs)

    @cached_property
    def _hearings(self) -> tuple[_Pairs, Floats, Mask]:
        """Every comparison of two groups, in order: its deciding link, its odds, if it merged."""
        rounds = self.grouping.trace.rounds
        return (
            _Pairs(np.concatenate([round_.deciding for round_ in rounds])),
            np.concatenate([round_.odds for round_ in rounds]),
            np.concatenate([np.isin(np.arange(len(r.odds)), r.merged) for r in rounds]),
        )
