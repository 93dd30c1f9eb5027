"""Gathers what is known about two groups into one row, for the model that decides on merging.

A shift of 1% is hand shake inside a bracket, but a new composition between two steady brackets
that cover the same exposures. A change in one frame is a passer-by; in all of them, a door. So a
row sets what differs between the groups beside what differs inside each.
"""

from dataclasses import dataclass

import numpy as np

from hdrgroup.grouping.arrays import Floats, Indices, ranks_within, summarise
from hdrgroup.grouping.changes import against_rival, lasting_change
from hdrgroup.grouping.statistics import NAMES, Measured

_COMPARED = (
    *("shift", "gap", "tile_correlation", "parallax"),
    *("misfit_patch", "tone_patch", "misfit_peak", "tone_peak"),
)
_DECIDING = (
    *_COMPARED,
    *("zoom", "roll", "misfit", "tone_error", "contrast", "crossing", "matching"),
    *("parallel", "typical_tile", "black", "white"),
)
RUNGS = 9  # exposures that stand for a group
HOPELESS = -6.0  # log odds so low that a link is as good as absent


@dataclass(frozen=True)
class Links:
    """Pairs of frames that have been measured."""

    pairs: Indices  # (m, 2)
    measured: Measured  # (m,)
    odds: Floats  # (m,) the pair model's log odds
    similarities: Floats  # (m,) of the embeddings

    def columns(self, names: tuple[str, ...], links: Indices) -> Floats:
        chosen = self.measured["statistics"][links][:, [NAMES.index(name) for name in names]]
        return np.column_stack([self.odds[links].clip(-12, 12), self.similarities[links], chosen])


def gather(
    candidates: Indices, labels: Indices, exposures: Floats, surroundings: Floats, links: Links
) -> tuple[Floats, Indices]:
    """A row of evidence for each pair of groups, and the strongest link between them.

    `candidates` is sorted, has the lower label first, and each has at least one link.
    """
    count = len(labels)
    low, high = np.sort(labels[links.pairs], axis=1).T
    keys = candidates[:, 0] * count + candidates[:, 1]
    owner = np.searchsorted(keys, low * count + high).clip(max=len(keys) - 1)
    between = np.flatnonzero(keys[owner] == low * count + high)
    between = between[np.argsort(-links.odds[between], kind="stable")]
    strongest = between[np.unique(owner[between], return_index=True)[1]]
    within = np.flatnonzero((low == high) & np.isin(low, candidates, kind="table"))

    across = summarise(links.columns(_COMPARED, between), owner[between], len(keys))
    _, inner_mean, inner_most = summarise(links.columns(_COMPARED, within), low[within], count)
    around = summarise(surroundings, labels, count)[1]
    sizes = np.bincount(labels, minlength=count)
    ladders = _ladders(labels, exposures, sizes)

    # The smaller group comes first; of equals, the darker.
    order = np.lexsort((ladders[candidates, 0], sizes[candidates]))
    sides = np.take_along_axis(candidates, order, 1).T
    rivals = np.take_along_axis(_rivals(candidates, links.odds[strongest]), order, 1)
    row = [links.columns(_DECIDING, strongest), *across, _competition(strongest, rivals, links)]
    for side in sides:
        size = sizes[side, None]
        # Measured against the gap between the groups; a lone frame has no inside, and gives zeros.
        inside = [(inner[side] - across[1]) * (size > 1) for inner in (inner_mean, inner_most)]
        row += [np.log(size), size == 1, size == 2, *inside, around[side]]
    row += [_exposure_overlap(*ladders[sides]), np.log(np.bincount(owner[between]))]
    # A change can last only between two groups that each have an inside.
    asked = (sizes[candidates] > 1).all(1) & (links.odds[strongest] > HOPELESS)
    heard = between[asked[owner[between]]]
    within = within[np.isin(low[within], candidates[asked])]
    changes = links.measured["changes"]
    row += [lasting_change(changes[heard], owner[heard], changes[within], low[within], candidates)]
    return np.column_stack(row).astype(np.float32), strongest


def _competition(strongest: Indices, rivals: Indices, links: Links) -> Floats:
    """How good each side's best other offer is, and how the first side's differs from this."""
    offers = strongest[rivals]
    odds = np.where(offers == strongest[:, None], HOPELESS, links.odds[offers].clip(HOPELESS, 12))
    contested = (odds[:, 0] > HOPELESS) & (links.odds[strongest] > HOPELESS)
    changes = links.measured["changes"]
    patches = np.zeros((len(strongest), 4), np.float32)
    patches[contested] = against_rival(changes[strongest[contested]], changes[offers[contested, 0]])
    return np.hstack([odds, links.similarities[offers] * (odds > HOPELESS), patches])


def _ladders(labels: Indices, exposures: Floats, sizes: Indices) -> Floats:
    """Each group's exposures in rising order, stretched or thinned to RUNGS."""
    rising = exposures[np.lexsort((exposures, labels))]
    steps = np.rint(np.linspace(0, 1, RUNGS) * (sizes[:, None] - 1).clip(0)).astype(np.int64)
    return np.asarray(rising.take((np.cumsum(sizes) - sizes)[:, None] + steps, mode="clip"))


def _exposure_overlap(first: Floats, second: Floats) -> Floats:
    """Whether the groups repeat each other's exposures, or one fills in or extends the other."""
    apart = np.abs(first[:, :, None] - second[:, None, :])
    nearest = apart.min(2)
    distances = [
        nearest.min(1),
        nearest.mean(1),
        nearest.max(1),
        apart.min(1).mean(1),
        apart[:, 0, 0],
        apart[:, -1, -1],
        *(np.ptp(ladder, axis=1) for ladder in (first, second)),
        *(np.diff(ladder).max(1) for ladder in (first, second)),
    ]
    shared = np.minimum(first[:, -1], second[:, -1]) - np.maximum(first[:, 0], second[:, 0])
    return np.column_stack([np.log(np.array(distances).T + 0.05), np.tanh(shared)])


def _rivals(candidates: Indices, odds: Floats) -> Indices:
    """For each side of each candidate, its best other candidate; with none, itself."""
    order = np.argsort(-odds, kind="stable")
    groups, offers = candidates[order].ravel(), np.repeat(order, 2)
    places = ranks_within(groups)
    best = np.zeros((2, candidates.max() + 1), np.int64)
    best[:, groups[places == 0]] = offers[places == 0]
    best[1, groups[places == 1]] = offers[places == 1]
    rivals = np.empty_like(candidates)
    rivals[order] = best[(places == 0).astype(int), groups].reshape(-1, 2)
    return rivals
