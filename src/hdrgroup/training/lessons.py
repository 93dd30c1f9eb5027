"""Clusters labelled photos under a teacher, and keeps the decisions met on the way as examples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hdrgroup.grouping import Settings, Watcher
from hdrgroup.grouping.arrays import Floats, Indices, Mask
from hdrgroup.grouping.cluster import cluster
from hdrgroup.grouping.confidence import SURE
from hdrgroup.grouping.models import Classifier
from hdrgroup.grouping.neighbours import Shortlist
from hdrgroup.grouping.pairs import PairTable
from hdrgroup.grouping.statistics import Measured
from hdrgroup.training.settings import TrainingSettings

LOOK_ALIKE = 0.7  # the similarity from which another group may show the same view


@dataclass(frozen=True)
class Examples:
    rows: Floats  # (n, inputs)
    same: Mask  # (n,) the right answer

    @staticmethod
    def join(parts: list["Examples"]) -> "Examples":
        """All of `parts`, with each repeated row kept once."""
        parts = [part for part in parts if len(part.same)] or parts[:1]
        rows = np.concatenate([part.rows for part in parts])
        _, first = np.unique(rows.sum(1, dtype=np.float64), return_index=True)
        return Examples(rows[first], np.concatenate([part.same for part in parts])[first])


@dataclass(frozen=True)
class Lesson:
    """A set of photos to cluster."""

    frames: Indices  # rows of the photos
    groups: Indices  # each frame's true group
    shortlist: Shortlist


def draw_lessons(
    table: PairTable, rows: Indices, groups: Indices, training: TrainingSettings, settings: Settings
) -> Iterator[Lesson]:
    """The photos as they are, then thinned, which makes wide gaps and lone frames of real brackets.

    Groups with a look-alike stay whole: only whole brackets tell a moved tripod from hand shake.
    """

    def lesson(rows: Indices) -> Lesson:
        frames, _ = table.photos.distinct(rows)
        shortlist = table.shortlist(frames, settings.neighbours, Watcher())
        return Lesson(frames, groups[frames], shortlist)

    yield (whole := lesson(rows))
    sides = whole.groups[whole.shortlist.pairs[whole.shortlist.similarities > LOOK_ALIKE]]
    protected = np.isin(groups[rows], sides[sides[:, 0] != sides[:, 1]])
    for number in range(training.thinnings):
        random = np.random.default_rng([training.seed, number])
        share = random.uniform(0.25, 0.75, groups.max() + 1)[groups]
        yield lesson(rows[protected | (random.random(len(groups)) < share)[rows]])


def teach(
    table: PairTable,
    lesson: Lesson,
    pair: Classifier | None,
    merge: Classifier | None,
    settings: Settings,
) -> tuple[Examples, Examples]:
    """Examples for the pair model and for the merge model.

    The teacher makes every right merge and no wrong one, in the order that the models so far would
    choose. So the examples are the situations that those models will really meet.
    """
    pairs: list[Examples] = []
    merges = [Examples(np.zeros((0, 0), np.float32), np.zeros(0, bool))]

    def same(frames: Indices) -> Mask:
        return np.asarray(lesson.groups[frames[:, 0]] == lesson.groups[frames[:, 1]])

    def measure(frames: Indices) -> tuple[Measured, Floats]:
        measured = table.measured(lesson.frames[frames])
        statistics = measured["statistics"]
        pairs.append(Examples(statistics, same(frames)))
        odds = pair(statistics) if pair else np.where(same(frames), SURE, -SURE).astype("f4")
        return measured, odds

    def judge(evidence: Floats, deciding: Indices) -> Floats:
        merges.append(Examples(evidence, same(deciding)))
        odds = merge(evidence) if merge else evidence[:, 0]  # the strongest link's
        return np.where(same(deciding), np.logaddexp(odds, settings.cluster.bar + 0.01), -np.inf)

    exposures = table.photos.exposures[lesson.frames]
    list(cluster(lesson.shortlist, exposures, measure, judge, settings.cluster))
    return Examples.join(pairs), Examples.join(merges)
