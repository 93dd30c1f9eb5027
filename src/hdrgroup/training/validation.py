"""Judges models on places that they did not fit, and calibrates their confidence there."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from hdrgroup.grouping import Grouping
from hdrgroup.grouping.confidence import doubts
from hdrgroup.grouping.models import Classifier
from hdrgroup.training.shards import Shard


def judge_fold(shard: Shard, grouping: Grouping, fold: int) -> pd.DataFrame:
    """A row for each photo of the fold: its labels, and the fate of its predicted group."""
    sizes = np.bincount(shard.groups)
    trace = grouping.trace
    labels = np.unique(trace.rounds[-1].labels)
    calls = doubts(trace.rounds)[labels, 0]
    dataset = shard.dataset
    records = []
    for number, (rows, call) in enumerate(zip(grouping.groups, calls, strict=False)):
        truth = shard.groups[rows]
        right = len(rows) == sizes[truth[0]] and (truth == truth[0]).all()
        records += [
            {
                "dataset": str(dataset.folder),
                "filename": dataset.filenames[row],
                "group": dataset.group[row],
                "case": dataset.case[row],
                "fold": fold,
                "predicted": f"{fold}-{shard.rows[0]}-{number}",
                "right": bool(right),
                "closest_call": float(call),
            }
            for row in shard.rows[rows][shard.folds[rows] == fold]
        ]
    return pd.DataFrame(records)


def scores(held_out: pd.DataFrame) -> pd.DataFrame:
    """For each data set: its held-out groups, the misses among them, and the score."""
    right = held_out.groupby(["dataset", "group"])["right"].all().groupby("dataset")
    return pd.DataFrame(
        {"groups": right.size(), "misses": right.size() - right.sum(), "score": right.mean()}
    )


def calibrate(held_out: pd.DataFrame) -> Classifier:
    """Platt scaling of each predicted group's closest call, if there are misses to learn from."""
    groups = held_out.drop_duplicates(["dataset", "predicted"])
    if min(groups["right"].sum(), (~groups["right"]).sum()) < 5:
        return Classifier.line(1, 0)
    fitted = LogisticRegression().fit(groups[["closest_call"]], groups["right"])
    return Classifier.line(fitted.coef_[0, 0], fitted.intercept_[0])
