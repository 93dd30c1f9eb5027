"""`train --from`: starts from existing weights, and says whether the result is any better."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.evaluation.assess import Target, assess
from hdrgroup.evaluation.groupers.pipeline import pipeline_grouper
from hdrgroup.evaluation.judge import judge
from hdrgroup.evaluation.outcomes import Judgement
from hdrgroup.evaluation.results import Result
from hdrgroup.evaluation.splits import SplitSettings
from hdrgroup.evaluation.truth import fingerprint
from hdrgroup.grouping import Watcher
from hdrgroup.grouping.weights import Weights, load_weights
from hdrgroup.training.group_by_shard import shard_by_shard
from hdrgroup.training.train import Trainer


class FineTuner(Trainer):
    """Starts from the weights in the settings, and keeps their confidence."""

    tunes = True

    def verdict(self, tuned: Weights, folders: Sequence[Path]) -> Judgement:
        """On these data sets, and on each validated fold, with a fit that leaves the fold out."""
        trials = [
            (Target(str(dataset.folder), dataset, fingerprint(dataset), ()), tuned, False)
            for dataset in map(load_dataset, folders)
        ]
        for fold in range(self.training.validated_folds):
            without = self.fit(fold)
            trials += [(target, without, True) for target in self._left_out(fold)]
        start = load_weights(self.settings.weights)
        self.say("judging the weights, before and after")
        return judge(
            [self._score(target, start, cut) for target, _, cut in trials],
            [self._score(*trial) for trial in trials],
        )

    def _left_out(self, fold: int) -> list[Target]:
        targets = []
        for dataset in {id(shard.dataset): shard.dataset for shard in self.shards}.values():
            left_out = np.zeros(len(dataset), bool)
            for shard in self.shards:
                if shard.dataset is dataset:
                    left_out[shard.rows] = shard.folds == fold
            if left_out.any():
                name = f"fold {fold + 1} of {dataset.folder}"
                part = dataset.select(left_out.tolist())
                targets.append(Target(name, part, fingerprint(part), ()))
        return targets

    def _score(self, target: Target, weights: Weights, in_shards: bool) -> Result:
        grouper = pipeline_grouper(self.settings, Watcher(), self.cache.executor, weights)
        if in_shards:
            grouper = shard_by_shard(grouper, target.dataset, self.training.shard_images)
        found = assess(target, grouper, SplitSettings(percents=()))
        return replace(found.result, fitted=int(weights.has_seen(found.paths).sum()))
