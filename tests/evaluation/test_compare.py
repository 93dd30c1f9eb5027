from types import SimpleNamespace

import pytest

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.compare import compare


@pytest.fixture
def run(assessed, make_labels):
    def run(spoiled, groups=400, sealed=False):
        result = assessed(make_labels(groups, 10), spoiled, (), percents=()).result
        return SimpleNamespace(id="a-run", sealed=sealed, datasets=(result,))

    return run


def test_it_names_the_groups_fixed_and_broken(run):
    (change,) = compare(run([1, 20, 30]), run([30, 99]))
    assert (change.fixed, change.broken) == (("1", "20"), ("99",))
    assert (change.difference, change.verdict) == (1 / 400, "within noise")


def test_ten_fixes_count_in_ten_places_and_not_in_one(run):
    spread, together, perfect = run(range(0, 100, 10)), run(range(10)), run([])
    assert compare(spread, perfect)[0].verdict == "better"
    assert compare(perfect, spread)[0].verdict == "worse"
    assert compare(together, perfect)[0].verdict == "within noise"


def test_other_data_and_sealed_runs_are_refused(run):
    with pytest.raises(HdrGroupError, match="same data"):
        compare(run([]), run([], groups=300))
    with pytest.raises(HdrGroupError, match="sealed"):
        compare(run([]), run([], sealed=True))
