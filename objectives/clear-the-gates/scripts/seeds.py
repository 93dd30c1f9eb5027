"""How often other seeds of the draws would pass the gates: seeds.py DIR +predictions=FILE.csv

This is an estimate. It cuts the whole set's predictions down to each draw, and does not group the
draw afresh. Seed 0 is reported apart, to set beside the evaluation that really grouped its draws.
"""

import numpy as np
import pandas as pd

from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.evaluation.evaluate import load_eval_config
from hdrgroup.evaluation.splits import STATISTICS, SplitSettings, draw, percent_of
from hdrgroup.evaluation.truth import shuffled, true_groups
from hdrgroup.objectives import script

dataset = load_dataset(script.datasets()[0])
paths = shuffled(dataset)
groups = true_groups(dataset, paths)
table = pd.read_csv(script.config()["predictions"], index_col="filename")
predicted = table["group_id"][[path.name for path in paths]].to_numpy()
truth = np.zeros(len(paths), int)
for number, group in enumerate(groups):
    truth[group.rows] = number
pieces = np.unique(np.column_stack([truth, predicted]), axis=0)


def score(drawn: list[int]) -> float:
    ours, theirs = pieces[np.isin(pieces[:, 0], drawn)].T
    return ((np.bincount(ours)[ours] == 1) & (np.bincount(theirs)[theirs] == 1)).sum() / len(drawn)


def gates_passed(seed: int) -> int:
    gates, settings = load_eval_config()[1], SplitSettings(seed=seed)
    scores = {
        split: np.array(
            [score(draw(len(groups), percent_of(split), n, seed)) for n in range(settings.draws)]
        )
        for split in {gate.split for gate in gates}
    }
    return sum(gate.check(STATISTICS[gate.statistic](scores[gate.split])).passed for gate in gates)


passed = [gates_passed(seed) for seed in range(21)]
script.report(gates_at_seed_0=passed[0], other_seeds_passing=passed[1:].count(12))
script.report(fewest_gates=min(passed[1:]))
