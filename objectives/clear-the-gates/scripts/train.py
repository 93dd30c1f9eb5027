"""Train on the data sets given, and record the misses on the places left out of each fit.

Settings of the fit are added with a plus, as in `+training.validated_folds=5`.
"""

from pathlib import Path

from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.objectives import script
from hdrgroup.stage_cache import StageCache, default_folder
from hdrgroup.training.settings import TrainingSettings
from hdrgroup.training.train import Trainer
from hdrgroup.training.validation import scores

datasets = [load_dataset(folder) for folder in script.datasets()]
training = TrainingSettings(**script.config().get("training", {}))
trained = Trainer(datasets, script.settings(), training, StageCache(default_folder())).train()
trained.models.save(script.outputs() / "weights.safetensors")
trained.held_out.to_json(script.outputs() / "held-out.json", orient="table")
for folder, groups, misses, _ in scores(trained.held_out).itertuples():
    name = Path(folder).name
    script.report(**{f"{name}.groups": groups, f"{name}.misses": misses})
