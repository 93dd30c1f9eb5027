"""`cluster=default`: agglomerative clustering by mutual nearest neighbours, the surest first.

Every frame starts as a group. In each round, a group is compared with the few that look most like
it, by their nearest pair of frames. Where the merge model is unsure, more pairs are measured for
the next round. Elsewhere, two groups merge if each scores the other highest.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hdrgroup.errors import require
from hdrgroup.grouping.arrays import Floats, Indices, Mask, among, ranks_within
from hdrgroup.grouping.cluster import Clusterer, Clustering, Decisions
from hdrgroup.grouping.cluster.confidence import confidence_inputs
from hdrgroup.grouping.cluster.context import surroundings
from hdrgroup.grouping.cluster.evidence import HOPELESS, gather
from hdrgroup.grouping.cluster.graph import Graph

# Doubtful merges wait until the sure ones have shown what each side is like. In the first rounds
# only sure merges are made, and a group may choose this many others.
FIRST_ROUNDS = 1, 1, 1, 1, 2, 2
LARGE = 32  # frames; more than a bracket has, even a repeated one


@dataclass(frozen=True)
class Agglomerative(Clusterer):
    rivals: int = 4  # the most groups that a group is compared with in a round
    witnesses: int = 9  # the most pairs of frames measured between two groups, while unsure
    settled: float = 7.5  # the log odds from which a merge is sure; the first rounds need this
    min_similarity: float = 0.5  # groups whose embeddings are less alike are not compared
    stray_size: int = 2  # a group of at most this many frames is exempt from min_similarity
    faint_exposure: float = 2.5  # a group with only frames beyond this exposure is exempt too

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
        inputs = confidence_inputs(graph, labels, decisions, np.concatenate(spreads)[stands])
        return Clustering(labels, graph.weights.confidence(inputs), decisions, inputs)

    def not_compared(self, graph: Graph, labels: Indices, pair: Indices, alike: float) -> str:
        if alike < self.min_similarity and not self._strays(graph, labels)[0][labels[pair]].any():
            return f"and `cluster.min_similarity` asks for {self.min_similarity:g}"
        return f"but `cluster.rivals` is {self.rivals}, and others were nearer"

    def _rounds(self, graph: Graph, labels: Indices) -> Iterator[tuple[Decisions, Floats]]:
        """Update `labels`, which name each group by its lowest frame. The last merges none."""
        shortlist, count = graph.shortlist, len(graph)
        live = np.arange(len(shortlist.pairs))  # the pairs that could yet join two groups
        around = surroundings(shortlist, graph.exposures)
        for most in itertools.chain(FIRST_ROUNDS, itertools.repeat(None)):
            live, keys, nearest = self._candidates(graph, live, labels, most or count)
            if not len(nearest):
                yield Decisions.none(), np.zeros(0, np.float32)
                return
            graph.measure(live[nearest])
            candidates = np.column_stack(np.divmod(keys[nearest], count))
            evidence, strongest = gather(candidates, labels, around, graph)
            links = graph.links.pairs[strongest]
            odds, spreads = graph.merge_odds(evidence, links)

            unsure = keys[nearest[(odds > min(HOPELESS, self.bar)) & (odds < self.settled)]]
            more = np.flatnonzero(among(keys, unsure))
            more = more[
                (ranks_within(keys[more]) < self.witnesses) & np.isnan(graph.odds[live[more]])
            ]
            graph.measure(live[more])
            bar = max(self.bar, self.settled) if most else self.bar
            merged = _mutually_best(candidates, odds, bar, np.bincount(labels) > LARGE)
            merged &= ~among(keys[nearest], keys[more])
            yield Decisions(links, odds, merged), spreads
            if not (most or merged.any() or len(more)):
                return
            labels[:] = _renamed(candidates[merged], count)[labels]
            graph.watcher.advance(int(merged.sum()))

    def _candidates(
        self, graph: Graph, live: Indices, labels: Indices, most: int
    ) -> tuple[Indices, Indices, Indices]:
        """The pairs of frames that are still live, a key for the two groups of each, and the
        nearest pair of each two groups to compare, if none chooses more than `most` others."""
        stray, faint = self._strays(graph, labels)
        first, second = labels[graph.shortlist.pairs.take(live, 0)].T
        alike = graph.shortlist.similarities[live] >= self.min_similarity
        kept = (first != second) & (alike | stray[first] | stray[second])
        keys = (np.minimum(first, second) * len(labels) + np.maximum(first, second))[kept]
        nearest = np.flatnonzero(ranks_within(keys) == 0)
        groups = np.column_stack(np.divmod(keys[nearest], len(labels)))
        rank, faint = ranks_within(groups.ravel()).reshape(-1, 2), faint[groups]
        # A faint group's embedding is a poor guide, so it may choose any clearer group on its list.
        limit = np.where(faint & ~faint[:, ::-1], most, min(most, self.rivals))
        chooses = (rank < limit) & (alike[kept][nearest, None] | stray[groups])
        nearest = nearest[chooses[:, 0] | chooses[:, 1]]
        return live[kept], keys, nearest[np.argsort(keys[nearest])]

    def _strays(self, graph: Graph, labels: Indices) -> tuple[Mask, Mask]:
        """The groups that are compared with others however unlike, and those that are faint."""
        clear = labels[np.abs(graph.exposures) <= self.faint_exposure]
        faint = np.bincount(clear, minlength=len(labels)) == 0
        return faint | (np.bincount(labels, minlength=len(labels)) <= self.stray_size), faint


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
