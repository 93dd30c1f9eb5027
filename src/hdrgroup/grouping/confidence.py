"""Sums up the doubts about each finished group, for the model that turns them into a confidence."""

from collections.abc import Sequence

import numpy as np

from hdrgroup.grouping.arrays import Floats
from hdrgroup.grouping.cluster import Round

SURE = 12.0  # log odds beyond which no difference matters


def doubts(rounds: Sequence[Round]) -> Floats:
    """For each label, the log odds of its closest call: a merge made, or a merge refused."""
    last = rounds[-1]
    closest = np.full(len(last.labels), SURE, np.float32)
    for round_ in rounds:
        merged_into = last.labels[round_.candidates[round_.merged, 0]]
        np.minimum.at(closest, merged_into, round_.odds[round_.merged])
    np.minimum.at(closest, last.candidates.ravel(), np.repeat(-last.odds, 2))
    return closest[:, None]
