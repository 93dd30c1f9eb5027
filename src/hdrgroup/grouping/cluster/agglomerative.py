"""`cluster=default`: agglomerative clustering by mutual nearest neighbours, the surest first.

Every frame starts as a group. In each round, a group is compared with the few that look most like
it, and two groups merge if each scores the other highest. Only the pairs of frames that those
comparisons need are ever measured.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hdrgroup.grouping.arrays import Floats, Indices, Mask, ranks_within, stable_order
from hdrgroup.grouping.cluster import Clusterer, Clustering, Decisions
from hdrgroup.grouping.cluster.context import are_twins, surroundings
from hdrgroup.grouping.cluster.doubts import gather_doubts
from hdrgroup.grouping.cluster.evidence import gather
from hdrgroup.grouping.cluster.graph import Graph
from hdrgroup.grouping.neighbours import Shortlist
from hdrgroup.grouping.options import require

# Doubtful merges wait until the sure ones have shown what each side is like. So the first round
# asks for these log odds, and the early rounds fall from there to the threshold.
CAUTION, EARLY_ROUNDS = 7.5, 9
LARGE = 32  # frames; more than a bracket has, even a repeated one


@dataclass(frozen=True)
class Agglomerative(Clusterer):
    rivals: int = 4
    witnesses: int = 3
    settled: float = 8.0
    min_similarity: float = 0.5
    stray_size: int = 2
    faint_exposure: float = 2.5

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.rivals >= 1, "cluster.rivals must be 1 or more")
        require(self.witnesses >= 1, "cluster.witnesses must be 1 or more")

    def cluster(self, graph: Graph) -> Clustering:
        labels = np.arange(len(graph))
        rounds, spreads = zip(*self._rounds(graph, labels), strict=True)
        stands = np.concatenate([each.merged | (each is rounds[-1]) for each in rounds])
        fields = zip(*(vars(each).values() for each in rounds), strict=True)
        decisions = Decisions(*(np.concatenate(parts)[stands] for parts in fields))
        doubts = gather_doubts(graph, labels, decisions, np.concatenate(spreads)[stands])
        return Clustering(labels, graph.weights.confidence(doubts), decisions, doubts)

    def _rounds(self, graph: Graph, labels: Indices) -> Iterator[tuple[Decisions, Floats]]:
        """Update `labels`, which name each group by its lowest frame. The last merges none."""
        shortlist, count = graph.shortlist, len(graph)
        live = np.arange(len(shortlist.pairs))  # the pairs that could yet join two groups
        around = surroundings(shortlist, graph.exposures)
        twins = are_twins(shortlist, graph.exposures)  # they look the same even if a door has moved
        clear_frames = np.abs(graph.exposures) <= self.faint_exposure
        for number in itertools.count():
            bar, most = self._pace(number) if number < EARLY_ROUNDS else (self.bar, count)
            sizes = np.bincount(labels, minlength=count)
            faint = np.bincount(labels[clear_frames], minlength=count) == 0
            stray = faint | (sizes <= self.stray_size)
            first, second = labels[shortlist.pairs.take(live, 0)].T
            alike = shortlist.similarities[live] >= self.min_similarity
            live = live[(first != second) & (alike | stray[first] | stray[second])]
            candidates, nearest, further = self._candidates(
                shortlist, live, labels, stray, faint, most
            )
            if not len(candidates):
                yield Decisions.none(), np.zeros(0, np.float32)
                return
            graph.measure(nearest)
            known = graph.odds[further[:, 1]]
            settled = np.where(twins[further[:, 1]], -known, np.abs(known)) > self.settled
            graph.measure(further[~settled, 0])

            evidence, strongest = gather(candidates, labels, around, graph)
            links = graph.links.pairs[strongest]
            odds, spreads = graph.merge_odds(evidence, links)
            merged = _mutually_best(candidates, odds, bar, sizes > LARGE)
            yield Decisions(links, odds, merged), spreads
            if number >= EARLY_ROUNDS and not merged.any():
                return
            labels[:] = _renamed(candidates[merged], count)[labels]
            graph.watcher.advance(int(merged.sum()))

    def _pace(self, number: int) -> tuple[float, int]:
        """For an early round: the log odds that a merge needs, and each group's candidates."""
        return max(self.bar, CAUTION * (1 - (number / EARLY_ROUNDS) ** 3)), 1 + number // 4

    def _candidates(
        self,
        shortlist: Shortlist,
        live: Indices,
        labels: Indices,
        stray: Mask,
        faint: Mask,
        most: int,
    ) -> tuple[Indices, Indices, Indices]:
        """The pairs of groups to compare, if no group chooses more than `most` others.

        With them come places in the shortlist: the nearest pair of frames between each two groups,
        and rows of a further pair between them and that nearest one.
        """
        first, second = labels[shortlist.pairs.take(live, 0)].T
        keys = np.minimum(first, second) * len(labels) + np.maximum(first, second)
        order = stable_order(keys)  # each two groups' pairs together, the nearest first
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        nearest = np.sort(order[starts])
        groups = np.column_stack([first[nearest], second[nearest]])
        rank = ranks_within(groups.ravel()).reshape(-1, 2)
        # A faint group's embedding is a poor guide, so it may choose any clearer group on its list.
        faint, stray = faint[groups], stray[groups]
        limit = np.where(faint & ~faint[:, ::-1], most, min(most, self.rivals))
        alike = shortlist.similarities[live[nearest], None] >= self.min_similarity
        chosen = np.zeros(len(live), bool)
        chosen[nearest] = np.logical_or(*((rank < limit) & (alike | stray)).T)
        chosen = chosen[order[starts]]
        starts, lengths = starts[chosen], np.diff(starts, append=len(live))[chosen]
        nearest = order[starts]
        # The nearest pairs of two whole brackets are those that hide a change: measure more.
        whole = np.bincount(labels, minlength=len(labels)) > self.stray_size
        wanted = self.witnesses * np.where(whole[first[nearest]] & whole[second[nearest]], 3, 1)
        owners = np.repeat(np.arange(len(starts)), np.minimum(lengths, wanted) - 1)
        further = order[starts[owners] + ranks_within(owners) + 1]
        further = np.column_stack([further, nearest[owners]])[np.argsort(further)]
        return np.column_stack(np.divmod(keys[nearest], len(labels))), live[nearest], live[further]


def _mutually_best(candidates: Indices, odds: Floats, bar: float, large: Mask) -> Mask:
    """The candidates over the bar that are the best of both their groups.

    A large group takes every smaller one that chose it: one a round would take quadratic time.
    """
    order = np.argsort(-odds, kind="stable")
    order = order[odds[order] > bar]
    best = ranks_within(candidates[order].ravel()).reshape(-1, 2) == 0
    are_large = large[candidates[order]]
    merged = np.zeros(len(candidates), bool)
    merged[order] = (best | (are_large & ~are_large[:, ::-1])).all(1)
    return merged


def _renamed(merges: Indices, count: int) -> Indices:
    """For each label, the lowest one that the merges join it to."""
    names = np.arange(count)
    while np.ptp(ends := names[merges], axis=1).any():
        np.minimum.at(names, merges, ends.min(1, keepdims=True))
    return names
