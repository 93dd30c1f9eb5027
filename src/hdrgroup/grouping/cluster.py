"""Grows groups from single frames, the surest merges first.

In each round, every group is compared with the few that look most like it, and two groups merge
if each is the other's best offer. Only the pairs that those comparisons need are ever measured.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from hdrgroup.grouping.arrays import Floats, Indices, Mask, ranks_within
from hdrgroup.grouping.context import are_twins, surroundings
from hdrgroup.grouping.evidence import Links, gather
from hdrgroup.grouping.neighbours import Shortlist
from hdrgroup.grouping.settings import ClusterSettings
from hdrgroup.grouping.statistics import MEASURED, Measured

Measure = Callable[[Indices], tuple[Measured, Floats]]  # pairs of frames, and their log odds

# Doubtful merges wait until the sure ones have shown what each side is like: the log odds needed,
# and the rivals heard, in the passes before the last.
EARLY_PASSES = ((7.5, 1), (7.5, 2), (6.0, 2), (4.5, 3), (2.5, 3))
CROWD = 32  # frames; more than a bracket has, even a repeated one


@dataclass(frozen=True)
class Round:
    labels: Indices  # (frames,) each frame's group as the round began, named by its lowest frame
    candidates: Indices  # (c, 2) the pairs of groups compared
    deciding: Indices  # (c, 2) the frames of the strongest link between them
    odds: Floats  # (c,) log odds that the two are one group
    merged: Indices  # the candidates that were merged


def cluster(
    shortlist: Shortlist,
    exposures: Floats,
    measure: Measure,
    judge: Callable[[Floats, Indices], Floats],
    settings: ClusterSettings,
) -> Iterator[Round]:
    """Yield every round. The last merges nothing, so its labels are the result.

    `judge` gives the log odds of each candidate from its evidence and its deciding pair.
    """
    labels = np.arange(len(exposures))
    links = Links(np.zeros((0, 2), int), np.zeros(0, MEASURED), *np.zeros((2, 0), "f4"))
    pair_odds = np.full(len(shortlist.pairs), np.nan, np.float32)  # until it is measured
    live = np.arange(len(shortlist.pairs))
    around = surroundings(shortlist, exposures)
    twins = are_twins(shortlist, exposures)  # they look the same even if a door has moved
    faint_frames = np.abs(exposures) > settings.faint_exposure
    for bar, rivals in (*EARLY_PASSES, (settings.bar, len(labels))):
        while True:
            sizes = np.bincount(labels, minlength=len(labels))
            faint = np.bincount(labels[~faint_frames], minlength=len(labels)) == 0
            stray = faint | (sizes <= settings.stray_size)
            live = _still_open(shortlist, live, labels, stray, settings)
            candidates, leaders, followers = _hearings(
                shortlist, live, labels, stray, faint, rivals, settings
            )
            links = _joined(links, _hear(leaders, shortlist, pair_odds, measure))
            leading = pair_odds[followers[:, 1]]
            sure = np.where(twins[followers[:, 1]], -leading, np.abs(leading)) > settings.settled
            unsettled = followers[~sure, 0]
            links = _joined(links, _hear(unsettled, shortlist, pair_odds, measure))
            if not len(candidates):
                yield Round(labels, candidates, candidates, links.odds[:0], leaders)
                return
            evidence, strongest = gather(candidates, labels, exposures, around, links)
            odds = judge(evidence, links.pairs[strongest])
            merged = _accepted(candidates, odds, max(bar, settings.bar), sizes > CROWD)
            yield Round(labels, candidates, links.pairs[strongest], odds, merged)
            if not len(merged):
                break
            labels = _renamed(candidates[merged], len(labels))[labels]


def _still_open(
    shortlist: Shortlist, live: Indices, labels: Indices, stray: Mask, settings: ClusterSettings
) -> Indices:
    """The shortlisted pairs that could yet join two groups."""
    first, second = labels[shortlist.pairs[live]].T
    alike = shortlist.similarities[live] >= settings.min_similarity
    return np.compress((first != second) & (alike | stray[first] | stray[second]), live)


def _hearings(
    shortlist: Shortlist,
    live: Indices,
    labels: Indices,
    stray: Mask,
    faint: Mask,
    rivals: int,
    settings: ClusterSettings,
) -> tuple[Indices, Indices, Indices]:
    """The pairs of groups to compare, if no group hears more than `rivals` others.

    With them come places in the shortlist: the most similar pair between each two groups, which
    is their leader, and rows of a further witness and its leader.
    """
    first, second = labels[shortlist.pairs[live]].T
    keys = np.minimum(first, second) * len(labels) + np.maximum(first, second)
    places = ranks_within(keys)
    leaders = np.flatnonzero(places == 0)  # the most similar pair between any two groups
    groups = np.column_stack([first[leaders], second[leaders]])
    turn = ranks_within(groups.ravel()).reshape(-1, 2)
    # A faint group's embedding is a poor guide, so it may hear every clearer group on its list.
    turns = np.where(faint[groups] & ~faint[groups[:, ::-1]], rivals, min(rivals, settings.rivals))
    alike = shortlist.similarities[live[leaders], None] >= settings.min_similarity
    leaders = leaders[((turn < turns) & (alike | stray[groups])).any(1)]
    leaders = leaders[np.argsort(keys[leaders])]
    chosen = keys[leaders]
    # The most similar pairs of two whole brackets are those that hide a change: hear more of them.
    whole = np.bincount(labels, minlength=len(labels)) > settings.stray_size
    witnesses = settings.witnesses * np.where(whole[first] & whole[second], 3, 1)
    further = np.flatnonzero((places > 0) & (places < witnesses))
    further = further[np.isin(keys[further], chosen)]
    followers = np.column_stack([further, leaders[np.searchsorted(chosen, keys[further])]])
    return np.column_stack(np.divmod(chosen, len(labels))), live[leaders], live[followers]


def _hear(wanted: Indices, shortlist: Shortlist, odds: Floats, measure: Measure) -> Links:
    """Measure those of the wanted pairs that are new, and note their odds."""
    fresh = wanted[np.isnan(odds[wanted])]
    measured, odds[fresh] = measure(shortlist.pairs[fresh])
    return Links(shortlist.pairs[fresh], measured, odds[fresh], shortlist.similarities[fresh])


def _joined(old: Links, new: Links) -> Links:
    return Links(*map(np.concatenate, zip(vars(old).values(), vars(new).values(), strict=True)))


def _accepted(candidates: Indices, odds: Floats, bar: float, crowd: Mask) -> Indices:
    """The offers over the bar that are the best of both sides.

    A crowd takes every lesser group that chose it: one a round would take quadratic time.
    """
    order = np.argsort(-odds, kind="stable")
    order = order[odds[order] > bar]
    best = ranks_within(candidates[order].ravel()).reshape(-1, 2) == 0
    crowds = crowd[candidates[order]]
    return np.compress((best | (crowds & ~crowds[:, ::-1])).all(1), order)


def _renamed(merges: Indices, count: int) -> Indices:
    """For each label, the lowest one that the merges join it to."""
    names = np.arange(count)
    while np.ptp(ends := names[merges], axis=1).any():
        np.minimum.at(names, merges, ends.min(1, keepdims=True))
    return names
