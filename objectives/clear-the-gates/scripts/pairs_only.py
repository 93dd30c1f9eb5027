"""What deciding between groups is worth: merge on the odds of the strongest link alone."""

from dataclasses import replace

import numpy as np

from hdrgroup.evaluate import EvalSettings, evaluate
from hdrgroup.grouping.models import Classifier, load_models
from hdrgroup.objectives import script

models, weights = load_models(), script.outputs() / "weights.safetensors"
first_column = np.eye(models.merge.layers[0].shape[1], 1, dtype=np.float32)[None]
replace(models, merge=Classifier([first_column, np.zeros((1, 1, 1), np.float32)])).save(weights)

settings = EvalSettings(**vars(script.settings()) | {"weights": str(weights)})
run = evaluate(settings, script.datasets(), [], script.outputs(), whole_only=True, page=False)
script.report(**{f"{each.name}.misses": len(each.missed) for each in run.datasets})
