"""Score each photo with the weights that did not see its place: held_out.py DIR ... +fit=FOLDER

FOLDER has the outputs of `train.py`. The sets may be altered copies, with the same file names.
The confidence figures pool the sets. A miss is doubted if a piece of it is among the least
confident 2% of groups.
"""

import json
from dataclasses import replace
from pathlib import Path

import pandas as pd

from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.grouping import group_photos
from hdrgroup.objectives import script

fit = Path(script.config()["fit"])
fitted = json.loads((fit / "weights.held-out.json").read_text())["photos"]
folds = {photo["filename"]: photo["fold"] for photo in fitted}

pieces = []
for dataset in map(load_dataset, script.datasets()):
    for fold in set(folds.values()):
        weights = str(fit / f"without-fold-{fold}.safetensors")
        result = group_photos(dataset.paths, replace(script.settings(), weights=weights))
        for rows, confidence in zip(result.groups, result.confidence, strict=True):
            names = {dataset.group[row] for row in rows}
            own = {dataset.group[row] for row in rows if folds[dataset.filenames[row]] == fold}
            right = len(names) == 1 and dataset.group.count(*names) == len(rows)
            if own:
                pieces.append((dataset.folder.name, own, right, confidence))
groups = pd.DataFrame(pieces, columns=["set", "truth", "right", "confidence"])


def missed(groups: pd.DataFrame) -> set[str]:
    return set().union(*groups["truth"][~groups["right"]])


for name, part in groups.groupby("set"):
    print(name, "misses", *sorted(missed(part)))
    script.report(**{f"{name}.misses": len(missed(part))})
script.report(doubted_misses=len(missed(groups.nsmallest(len(groups) // 50, "confidence"))))
