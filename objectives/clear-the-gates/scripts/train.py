"""Train on the data sets given, and record the misses on the places left out of each fit.

Settings of the fit are added with a plus, as in `+training.validated_folds=5`.
"""

from dataclasses import replace
from pathlib import Path

from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.objectives import script
from hdrgroup.stage_cache import StageCache
from hdrgroup.training.settings import TrainingSettings
from hdrgroup.training.train import Trainer
from hdrgroup.training.validation import scores

datasets = [load_dataset(folder) for folder in script.datasets()]
training = TrainingSettings(**script.config().get("training", {}))
trainer = Trainer(datasets, script.settings(), training, StageCache())
trained = trainer.train()
trained.save(script.outputs() / "weights.safetensors")
for fold in range(training.validated_folds):  # from the checkpoints
    weights = replace(trainer.fit(without_fold=fold), confidence=trained.weights.confidence)
    weights.save(script.outputs() / f"without-fold-{fold}.safetensors")
for folder, groups, misses, _ in scores(trained.held_out).itertuples():
    name = Path(folder).name
    script.report(**{f"{name}.groups": groups, f"{name}.misses": misses})
