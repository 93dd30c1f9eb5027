"""Groups a data set a shard at a time, so that judging a large fold takes no more memory."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from hdrgroup.datasets.manifest import Dataset
from hdrgroup.evaluation.groupers import Answer, Grouper, Margins
from hdrgroup.training.shards import shards_of


def shard_by_shard(grouper: Grouper, dataset: Dataset, size: int) -> Grouper:
    """Its answers explain no miss."""
    shards = shards_of(dataset, np.zeros(len(dataset), np.int64), size)

    def group(paths: Sequence[Path], rows: list[int]) -> Answer:
        asked, answers = {paths[row]: row for row in rows}, []
        for shard in shards:
            with grouper(paths) as group_rows:
                own = sorted(asked[path] for path in shard.paths if path in asked)
                answers.append(replace(group_rows(own), explain=None))
        groups = [group for answer in answers for group in answer.groups]
        if not (margins := [answer.margins for answer in answers if answer.margins]):
            return Answer(groups)
        links, odds = zip(*((each.links, each.odds) for each in margins), strict=True)
        return Answer(groups, margins=Margins(np.vstack(links), np.hstack(odds)))

    return lambda paths: nullcontext(partial(group, paths))
