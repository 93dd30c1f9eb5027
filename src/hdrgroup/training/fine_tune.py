"""`train --from`: starts from existing weights, and says whether the result is any better."""

from dataclasses import replace

import numpy as np

from hdrgroup.evaluation.assess import Target, assess
from hdrgroup.evaluation.compare import compare_results
from hdrgroup.evaluation.comparison import Comparison
from hdrgroup.evaluation.groupers.pipeline import pipeline_grouper
from hdrgroup.evaluation.results import Result
from hdrgroup.evaluation.splits import SplitSettings
from hdrgroup.grouping import Watcher
from hdrgroup.grouping.weights import Weights, load_weights
from hdrgroup.training.rehearsal import tune_classifier
from hdrgroup.training.train import Trainer


class FineTuner(Trainer):
    """Starts from the weights in the settings, and keeps their embedding and their confidence."""

    def fit(self, without_fold: int | None = None) -> Weights:
        weights = load_weights(self.settings.weights)
        for part in ("pair", "merge"):
            self.say(f"fine-tuning {part}, on {self.describe(without_fold)}")
            start = getattr(weights, part)
            rehearsed = getattr(load_weights(), part) if start.examples is None else start
            sources = self.examples(part, weights, without_fold)
            tuned = tune_classifier(start, rehearsed, sources, self.training)
            weights = replace(weights, **{part: tuned})  # type: ignore[arg-type]
        seen = np.union1d(weights.fitted_on, self.seen(without_fold))
        return replace(weights, fitted_on=seen)

    def validate(self, fold: int) -> list[Comparison]:
        """Before and after, on each data set's places in a fold that the fit leaves out."""
        both, comparisons = (load_weights(self.settings.weights), self.fit(fold)), []
        for dataset in dict.fromkeys(shard.dataset for shard in self.shards):
            left_out = np.zeros(len(dataset), bool)
            for shard in self.shards:
                if shard.dataset is dataset:
                    left_out[shard.rows] = shard.folds == fold
            if left_out.any():
                target = Target(dataset.folder.name, dataset.select(left_out.tolist()), "", ())
                found = compare_results(*(self._score(target, each) for each in both))
                comparisons.append(found if found.loss else replace(found, tie=False))  # one place
        return comparisons

    def _score(self, target: Target, weights: Weights) -> Result:
        grouper = pipeline_grouper(self.settings, Watcher(), self.cache.executor, weights)
        found = assess(target, grouper, SplitSettings(percents=()))
        return replace(found.result, fitted=int(weights.has_seen(found.paths).sum()))
