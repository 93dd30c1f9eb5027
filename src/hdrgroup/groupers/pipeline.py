"""Our pipeline as a grouper: each photo is read once, and each pair measured once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from hdrgroup.evaluation.grouper import Answer, Grouper, GroupRows
from hdrgroup.executors import INLINE, Executor
from hdrgroup.groupers.diagnosis import Diagnosis
from hdrgroup.grouping import Settings, Watcher
from hdrgroup.grouping.device import select
from hdrgroup.grouping.models import load_models
from hdrgroup.grouping.pipeline import group_rows
from hdrgroup.stage_cache import StageCache, default_folder


def pipeline_grouper(settings: Settings, watcher: Watcher, executor: Executor = INLINE) -> Grouper:
    device = select(settings.device, settings.workers)
    models = load_models(settings.weights)
    cache = StageCache(default_folder(), executor)

    @contextmanager
    def grouper(paths: Sequence[Path]) -> Iterator[GroupRows]:
        with cache.table(paths, settings, device, watcher) as table:
            watchers = iter([watcher])  # only the first grouping, the whole set's, shows stages

            def group(rows: list[int]) -> Answer:
                grouping = group_rows(table, np.array(rows), models, settings, next(watchers, None))
                explain = Diagnosis(grouping, table, models).explain
                return Answer(grouping.groups, grouping.confidence, explain)

            yield group

    return grouper
