"""Fit only the pair and merge models, over the shipped embedding, and count misses elsewhere.

It is the quick way to try a statistic or a piece of evidence: `+scored=[data/a,data/b]`.
"""

from pathlib import Path

from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.evaluate import EvalSettings, evaluate
from hdrgroup.grouping.models import load_models
from hdrgroup.objectives import script
from hdrgroup.stage_cache import StageCache, default_folder
from hdrgroup.training.settings import TrainingSettings
from hdrgroup.training.train import Trainer


class Refitter(Trainer):
    def _embedding(self, without_fold):
        return load_models().embedding


datasets = [load_dataset(folder) for folder in script.datasets()]
training = TrainingSettings(**script.config().get("training", {}))
weights = script.outputs() / "weights.safetensors"
cache = StageCache(default_folder())
refitter = Refitter(datasets, script.settings(), training, cache)
refitter.checkpoints = script.outputs() / "checkpoints"
refitter.fit().save(weights)

settings = EvalSettings(**vars(script.settings()) | {"weights": str(weights)})
scored = [Path(folder) for folder in script.config()["scored"]]
run = evaluate(settings, scored, [], script.outputs(), whole_only=True, page=False)
script.report(**{f"{each.name}.misses": len(each.missed) for each in run.datasets})
