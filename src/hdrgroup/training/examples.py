"""Clusters labelled photos with the labels at hand, and keeps the decisions met as examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hdrgroup.grouping import Settings, Watcher
from hdrgroup.grouping.arrays import Columns, Floats, Indices, Mask
from hdrgroup.grouping.cluster import SURE
from hdrgroup.grouping.cluster.graph import Graph
from hdrgroup.grouping.models import Classifier
from hdrgroup.grouping.neighbours import Shortlist
from hdrgroup.grouping.pipeline import Features
from hdrgroup.grouping.weights import Weights
from hdrgroup.training.settings import TrainingSettings

LOOK_ALIKE = 0.7  # the similarity from which another group may show the same view
UNFITTED = Classifier((), [])  # stands for a model that is yet to be fitted


@dataclass(frozen=True)
class Examples:
    names: tuple[str, ...]
    rows: Floats  # (n, len(names))
    same: Mask  # (n,) the right answer

    @staticmethod
    def of(columns: Columns, same: Mask) -> "Examples":
        return Examples(tuple(columns), np.array([*columns.values()], np.float32).T, same)

    @staticmethod
    def join(parts: Sequence["Examples"]) -> "Examples":
        """All of `parts`, with each repeated row kept once."""
        if not (parts := [part for part in parts if len(part)]):
            return Examples((), np.zeros((0, 0), np.float32), np.zeros(0, bool))
        rows = np.concatenate([part.rows for part in parts])
        same = np.concatenate([part.same for part in parts])
        _, first = np.unique(rows.sum(1, dtype=np.float64), return_index=True)
        return Examples(parts[0].names, rows, same)[first]

    def __len__(self) -> int:
        return len(self.same)

    def __getitem__(self, chosen: Indices | Mask) -> "Examples":
        return Examples(self.names, self.rows[chosen], self.same[chosen])


class OracleGraph(Graph):
    """Allows every right merge and no wrong one, in the order that the models so far would choose.

    So its examples are the situations that those models will really meet.
    """

    def __init__(
        self,
        rows: Indices,
        shortlist: Shortlist,
        features: Features,
        weights: Weights,
        groups: Indices,
        bar: float,
    ) -> None:
        super().__init__(rows, shortlist, features.pairs, weights)
        self.groups, self.bar = groups[rows], bar
        self.merges: list[Examples] = []

    def same(self, pairs: Indices) -> Mask:
        return np.asarray(self.groups[pairs[:, 0]] == self.groups[pairs[:, 1]])

    def pair_odds(self, statistics: Columns, pairs: Indices) -> Floats:
        if self.weights.pair is UNFITTED:
            return np.where(self.same(pairs), SURE, -SURE).astype(np.float32)
        return self.weights.pair(statistics)

    def merge_odds(self, evidence: Columns, links: Indices) -> tuple[Floats, Floats]:
        self.merges.append(Examples.of(evidence, self.same(links)))
        if self.weights.merge is UNFITTED:
            odds = evidence.get("link.odds", np.zeros(len(links), np.float32))
        else:
            odds = self.weights.merge(evidence)
        odds = np.where(self.same(links), np.logaddexp(odds, self.bar + 0.01), -1000)
        return odds, np.zeros_like(odds)


def gather_examples(
    features: Features,
    rows: Indices,
    groups: Indices,
    weights: Weights,
    training: TrainingSettings,
    settings: Settings,
) -> dict[str, Examples]:
    """For the `pair` model and for the `merge` model, from some rows of the photos."""
    pairs, merges = [], []
    for frames, shortlist in _subsets(features, rows, groups, training, settings):
        graph = OracleGraph(frames, shortlist, features, weights, groups, settings.cluster.bar)
        settings.cluster.cluster(graph)
        pairs.append(Examples.of(graph.links.statistics, graph.same(graph.links.pairs)))
        merges += graph.merges
    return {"pair": Examples.join(pairs), "merge": Examples.join(merges)}


def _subsets(
    features: Features,
    rows: Indices,
    groups: Indices,
    training: TrainingSettings,
    settings: Settings,
) -> Iterator[tuple[Indices, Shortlist]]:
    """The photos as they are, then thinned, which makes wide gaps and lone frames of real brackets.

    Groups with a look-alike stay whole: only whole brackets tell a moved tripod from hand shake.
    """

    def subset(rows: Indices) -> tuple[Indices, Shortlist]:
        frames, _ = features.photos.distinct(rows)
        return frames, features.shortlist(frames, settings.neighbours, Watcher())

    frames, shortlist = subset(rows)
    yield frames, shortlist
    sides = groups[frames][shortlist.pairs[shortlist.similarities > LOOK_ALIKE]]
    protected = np.isin(groups[rows], sides[sides[:, 0] != sides[:, 1]])
    for number in range(training.thinnings):
        random = np.random.default_rng([training.seed, number])
        share = random.uniform(0.25, 0.75, groups.max() + 1)[groups]
        yield subset(rows[protected | (random.random(len(groups)) < share)[rows]])
