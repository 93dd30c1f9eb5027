"""Our pipeline as a grouper: each photo is read once, and each pair measured once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hdrgroup.evaluation.grouper import Answer, Grouper, GroupRows
from hdrgroup.evaluation.groupers.diagnosis import Diagnosis
from hdrgroup.executors import INLINE, Executor
from hdrgroup.grouping import Settings, Watcher
from hdrgroup.grouping.pipeline import group_rows
from hdrgroup.grouping.weights import Weights, load_weights
from hdrgroup.stage_cache import StageCache


def pipeline_grouper(
    settings: Settings,
    watcher: Watcher,
    executor: Executor = INLINE,
    weights: Weights | None = None,
) -> Grouper:
    weights, cache = weights or load_weights(settings.weights), StageCache(executor=executor)

    @contextmanager
    def grouper(paths: Sequence[Path]) -> Iterator[GroupRows]:
        with cache.features(paths, settings, weights.embedding, watcher) as features:
            watchers = iter([watcher])  # only the first grouping, the whole set's, shows stages

            def group(rows: list[int]) -> Answer:
                found = group_rows(
                    features, np.array(rows), weights, settings, next(watchers, None)
                )
                diagnosis = Diagnosis(found, features, settings, paths)
                return Answer(found.groups, found.confidence, diagnosis.explain, diagnosis.margins)

            yield group

    return grouper
