"""Does confidence point at the wrong groups? confidence.py +fit=FOLDER, the outputs of `train.py`

Each fold's groups come from weights that did not see its places, and their confidence from a model
that was fitted on the other fold. The real sets are pooled, and so are the synthetic ones.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from hdrgroup.datasets.synthetic.shoot import RECIPE
from hdrgroup.objectives import script
from hdrgroup.training.validation import calibrate

record = Path(script.config()["fit"], "weights.held-out.json")
photos = pd.DataFrame(json.loads(record.read_text())["photos"])
groups = photos.drop_duplicates(["dataset", "predicted"]).copy()
without_doubts = photos.loc[:, :"closest_call"]
for name, known in {"doubts": photos, "closest_call": without_doubts}.items():
    for fold, own in groups.groupby("fold"):
        model = calibrate(known[known["fold"] != fold])
        groups.loc[own.index, "odds"] = model({key: own[key].to_numpy() for key in model.inputs})
    synthetic = groups["dataset"].map(lambda folder: Path(folder, RECIPE).exists())
    for kind, pool in {"real": groups[~synthetic], "synthetic": groups[synthetic]}.items():
        wrong = pool["odds"][~pool["right"]]
        figures = {
            "groups": len(pool),
            "wrong": len(wrong),
            "wrong_over_99": (wrong > np.log(99)).sum(),
            "wrong_in_least_tenth": (wrong <= pool["odds"].quantile(0.1)).sum(),
        }
        script.report(**{f"{name}.{kind}.{key}": value for key, value in figures.items()})
