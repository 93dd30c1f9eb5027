import numpy as np
import pytest

from hdrgroup.datasets.synthetic.plan import SHARES, plan_takes


@pytest.mark.parametrize("groups", [1, 2, 3, 17, 101])
def test_the_plan_holds_exactly_the_groups_asked_for(groups):
    assert sum(take.groups for take in plan_takes(groups, np.random.default_rng(0))) == groups


def test_forty_groups_cover_every_case_and_a_quarter_are_close_pairs():
    takes = plan_takes(40, np.random.default_rng(0))
    assert set(takes) == set(SHARES)
    paired = sum(take.groups for take in takes if take.case in ("moved", "zoomed", "changed"))
    assert 8 <= paired <= 12
