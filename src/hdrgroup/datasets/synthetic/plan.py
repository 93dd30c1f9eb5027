"""Decides which cases a set holds, before anything is drawn."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator


@dataclass(frozen=True)
class Take:
    """Everything shot of one composition: one group, or two that are easy to confuse."""

    case: str
    groups: int


# The share of all groups that each kind of take supplies.
SHARES = {
    Take("tripod", 1): 0.19,
    Take("handheld", 1): 0.17,
    Take("drift", 1): 0.05,
    Take("moving-subject", 1): 0.10,
    Take("repeated", 1): 0.05,
    Take("flash", 1): 0.075,
    Take("moved", 2): 0.12,
    Take("zoomed", 2): 0.05,
    Take("changed", 2): 0.11,
    Take("single", 1): 0.04,
    Take("single", 2): 0.045,
}
# A hard set holds the cases that groupers get wrong, each beside the case that it is mistaken for.
HARD_SHARES = {
    Take("fast-drift", 1): 0.14,
    Take("nudged", 2): 0.1,
    Take("relit", 1): 0.2,
    Take("ends-only", 1): 0.1,
    Take("rearranged", 2): 0.22,
    Take("changed", 2): 0.14,
    Take("moving-subject", 1): 0.04,
    Take("single", 2): 0.06,
}


def plan_takes(groups: int, rng: Generator, shares: dict[Take, float] = SHARES) -> list[Take]:
    """Takes that make exactly `groups` groups, as close to `shares` as whole numbers allow."""
    kinds = list(shares)
    owed = np.array([shares[kind] * groups / kind.groups for kind in kinds])
    owed += rng.uniform(-0.01, 0.01, len(kinds))
    takes = []
    while groups:
        fits = [index for index, kind in enumerate(kinds) if kind.groups <= groups]
        index = max(fits, key=lambda index: float(owed[index]))
        takes.append(kinds[index])
        owed[index] -= 1
        groups -= kinds[index].groups
    return [takes[index] for index in rng.permutation(len(takes))]
