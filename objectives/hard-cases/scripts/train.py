"""Fit new weights, and record the misses of each kind on the places left out of each fit.

Settings of the fit are added with a plus, as in `+training.steps=8000`.
"""

from dataclasses import replace
from pathlib import Path

from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.datasets.synthetic.shoot import RECIPE
from hdrgroup.objectives import script
from hdrgroup.stage_cache import StageCache
from hdrgroup.training.settings import TrainingSettings
from hdrgroup.training.train import Trainer

datasets, settings, out = (
    [*map(load_dataset, script.datasets())],
    script.settings(),
    script.outputs(),
)
training = TrainingSettings(
    **{"folds": 2, "validated_folds": 2} | script.config().get("training", {})
)
trainer = Trainer(datasets, settings, training, StageCache())
trained = trainer.train()
trained.save(out / "weights.safetensors")
for fold in range(training.validated_folds):  # from the checkpoints
    weights = replace(trainer.fit(without_fold=fold), confidence=trained.weights.confidence)
    weights.save(out / f"without-fold-{fold}.safetensors")
right = trained.held_out.groupby(["dataset", "case", "group"])["right"].all()
for (folder, case), groups in right.groupby(["dataset", "case"]):
    if not (Path(folder) / RECIPE).exists() or not groups.all():
        name = f"{Path(folder).name}.{case}"
        script.report(**{f"{name}.groups": len(groups), f"{name}.misses": (~groups).sum()})
