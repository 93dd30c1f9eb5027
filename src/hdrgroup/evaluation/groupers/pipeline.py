"""Our pipeline as a grouper: each photo is read once, and each pair measured once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hdrgroup.evaluation.grouper import Answer, Grouper, GroupRows
from hdrgroup.evaluation.groupers.diagnosis import Diagnosis
from hdrgroup.executors import INLINE, Executor
from hdrgroup.grouping import Settings, Watcher, group_photos
from hdrgroup.grouping.weights import Weights, load_weights
from hdrgroup.stage_cache import StageCache


def pipeline_grouper(
    settings: Settings,
    watcher: Watcher,
    executor: Executor = INLINE,
    weights: Weights | None = None,
) -> Grouper:
    weights = weights or load_weights(settings.weights)

    @contextmanager
    def grouper(paths: Sequence[Path]) -> Iterator[GroupRows]:
        watchers = iter([watcher])  # only the first grouping, the whole set's, shows stages

        def group(rows: list[int]) -> Answer:
            some = [paths[row] for row in rows]
            found = group_photos(some, settings, next(watchers, None), cache, weights=weights)
            diagnosis = Diagnosis(found, settings, np.array(rows))
            groups = [[rows[place] for place in group] for group in found.groups]
            return Answer(groups, found.confidence, diagnosis.explain, diagnosis.margins)

        with StageCache(executor=executor) as cache:
            yield group

    return grouper
