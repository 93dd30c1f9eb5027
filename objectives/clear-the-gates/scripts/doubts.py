"""How many misses fall among the least confident 2% of groups: doubts.py DIR ... +run=FOLDER

The data sets of that evaluation are pooled. A miss counts if a piece of it is among those groups.
"""

from pathlib import Path

import pandas as pd

from hdrgroup.objectives import script

tables = []
for folder in script.datasets():
    predicted = pd.read_csv(Path(script.config()["run"], "predictions", f"{folder.name}.csv"))
    truth = pd.read_csv(folder / "public_manifest.csv")
    table = predicted.merge(truth, on="filename", suffixes=("", "_true"))
    columns = ["group_id", "group_id_true"]
    tables.append(table.assign(**{key: folder.name + table[key].astype(str) for key in columns}))
photos = pd.concat(tables, ignore_index=True)

ours, theirs = photos.groupby("group_id"), photos.groupby("group_id_true")
photos["wrong"] = (ours["group_id_true"].transform("nunique") > 1) | (
    theirs["group_id"].transform("nunique") > 1
)
groups = photos.drop_duplicates("group_id")
doubted = groups.nsmallest(len(groups) // 50, "confidence")["group_id"]
missed = photos[photos["wrong"]]
script.report(
    misses=missed["group_id_true"].nunique(),
    doubted_misses=missed[missed["group_id"].isin(doubted)]["group_id_true"].nunique(),
    wrong_groups=groups["wrong"].sum(),
    wrong_groups_expected=(1 - groups["confidence"]).sum(),
)
