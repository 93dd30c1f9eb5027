"""Grows groups from single frames, the surest merges first.

In each round, every group is compared with the few that look most like it, and two groups merge
if each is the other's best offer. Only the pairs that those comparisons need are ever measured.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from hdrgroup.grouping.arrays import Floats, Indices, ranks_within
from hdrgroup.grouping.evidence import Links, gather
from hdrgroup.grouping.neighbours import Shortlist
from hdrgroup.grouping.settings import ClusterSettings
from hdrgroup.grouping.statistics import NAMES

# Doubtful merges wait until the sure ones have shown what each side is like: the log odds needed,
# and the rivals heard, in the passes before the last.
EARLY_PASSES = ((5.0, 1), (5.0, 2), (2.5, 3))


@dataclass(frozen=True)
class Round:
    labels: Indices  # (frames,) each frame's group as the round began, named by its lowest frame
    candidates: Indices  # (c, 2) the pairs of groups compared
    evidence: Floats  # (c, features)
    deciding: Indices  # (c, 2) the frames of the strongest link between them
    odds: Floats  # (c,) log odds that the two are one group
    merged: Indices  # the candidates that were merged


def cluster(
    shortlist: Shortlist,
    exposures: Floats,
    measure: Callable[[Indices], Links],
    judge: Callable[[Floats, Indices], Floats],
    settings: ClusterSettings,
) -> Iterator[Round]:
    """Yield every round. The last merges nothing, so its labels are the result.

    `judge` gives the log odds of each candidate from its evidence and its deciding pair.
    """
    labels = np.arange(len(exposures))
    links = Links(np.zeros((0, 2), int), np.zeros((0, len(NAMES)), "f4"), np.zeros(0, "f4"))
    measured = np.zeros(len(shortlist.pairs), bool)
    live = np.arange(len(shortlist.pairs))
    for bar, rivals in (*EARLY_PASSES, (settings.bar, settings.rivals)):
        while True:
            live = _still_open(shortlist, live, labels, settings)
            candidates, wanted = _hearings(shortlist, live, labels, rivals, settings)
            fresh = wanted[~measured[wanted]]
            measured[fresh] = True
            links = _joined(links, measure(shortlist.pairs[fresh]))
            if not len(candidates):
                none = np.zeros(0, np.int64)
                yield Round(
                    labels, candidates, np.zeros((0, 0), "f4"), candidates, links.odds[:0], none
                )
                return
            evidence, strongest = gather(candidates, labels, exposures, links)
            odds = judge(evidence, links.pairs[strongest])
            merged = _mutual_best(candidates, odds, max(bar, settings.bar))
            yield Round(labels, candidates, evidence, links.pairs[strongest], odds, merged)
            if not len(merged):
                break
            renamed = np.arange(len(labels))
            renamed[candidates[merged, 1]] = candidates[merged, 0]
            labels = renamed[labels]


def _still_open(
    shortlist: Shortlist, live: Indices, labels: Indices, settings: ClusterSettings
) -> Indices:
    """The shortlisted pairs that could yet join two groups."""
    first, second = labels[shortlist.pairs[live]].T
    stray = np.bincount(labels, minlength=len(labels)) <= settings.stray_size
    alike = shortlist.similarities[live] >= settings.min_similarity
    return np.compress((first != second) & (alike | stray[first] | stray[second]), live)


def _hearings(
    shortlist: Shortlist, live: Indices, labels: Indices, rivals: int, settings: ClusterSettings
) -> tuple[Indices, Indices]:
    """The pairs of groups to compare, and the shortlisted pairs to measure between them."""
    first, second = labels[shortlist.pairs[live]].T
    keys = np.minimum(first, second) * len(labels) + np.maximum(first, second)
    places = ranks_within(keys)
    leaders = np.flatnonzero(places == 0)  # the most similar pair between any two groups
    groups = np.column_stack([first[leaders], second[leaders]])
    turn = ranks_within(groups.ravel()).reshape(-1, 2)
    stray = np.bincount(labels, minlength=len(labels))[groups] <= settings.stray_size
    alike = shortlist.similarities[live[leaders], None] >= settings.min_similarity
    heard = ((turn < min(rivals, settings.rivals)) & (alike | stray)).any(1)
    chosen = np.sort(keys[leaders[heard]])
    wanted = live[np.isin(keys, chosen) & (places < settings.witnesses)]
    return np.column_stack(np.divmod(chosen, len(labels))), wanted


def _joined(old: Links, new: Links) -> Links:
    return Links(*map(np.concatenate, zip(vars(old).values(), vars(new).values(), strict=True)))


def _mutual_best(candidates: Indices, odds: Floats, bar: float) -> Indices:
    order = np.argsort(-odds, kind="stable")
    order = order[odds[order] > bar]
    return np.compress((ranks_within(candidates[order].ravel()).reshape(-1, 2) == 0).all(1), order)
