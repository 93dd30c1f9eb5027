from contextlib import nullcontext
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.assess import Target, assess
from hdrgroup.evaluation.compare import compare, overall
from hdrgroup.evaluation.grouper import Answer, Margins
from hdrgroup.evaluation.splits import SplitSettings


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


@pytest.fixture
def judged(make_labels):
    """A run in which the two frames of each group are merged, or not, by these log odds."""

    def judged(odds, fitted=0):
        def grouper(paths):
            rows = {path.stem: row for row, path in enumerate(paths)}
            links = [[rows[f"{n}-a"], rows[f"{n}-b"]] for n in range(len(odds))]
            groups = [link for link, each in zip(links, odds, strict=True) if each > 0]
            return nullcontext(lambda _: Answer(groups, margins=Margins(np.array(links), odds)))

        target = Target("labels", make_labels(len(odds), 2), "same", ())
        result = assess(target, grouper, SplitSettings(percents=())).result
        return SimpleNamespace(id="a-run", sealed=False, datasets=(replace(result, fitted=fitted),))

    return judged


def odds(seed, noise=0.5, groups=300):
    """Each group has its own difficulty, and each seed its own errors."""
    difficulty = np.random.default_rng(0).normal(9, 1, groups)
    return difficulty + np.random.default_rng(seed).normal(0, noise, groups)


def test_the_loss_sees_damage_that_flips_no_group(judged):
    sound, damaged = judged(odds(1)), judged(odds(2, noise=2))
    (change,) = compare(sound, damaged)
    assert (change.after, change.verdict, change.outcome) == (1, "within noise", "worse")
    assert overall(compare(damaged, sound)) == "better"
    assert overall([change, *compare(damaged, sound)]) == "worse"


@pytest.mark.parametrize("factor", [0.2, 1, 10])
def test_confidence_alone_is_a_tie(judged, factor):
    (change,) = compare(judged(odds(1)), judged(odds(1) * factor))
    assert (change.outcome, change.tie, change.groups_needed) == ("inconclusive", True, None)
    assert change.loss.change == pytest.approx(0, abs=1e-6)


def test_equally_good_candidates_are_seldom_told_apart(judged):
    runs = [judged(odds(seed, noise=2, groups=100)) for seed in range(1, 102)]
    assert sum(overall(compare(*pair)) != "inconclusive" for pair in pairwise(runs)) <= 5


def test_an_inconclusive_outcome_says_how_much_data_would_settle_it(judged):
    def at(groups):
        return compare(judged(odds(1, groups=groups)), judged(odds(2, 1.5, groups)))[0]

    small = at(30)
    assert (small.outcome, small.tie) == ("inconclusive", False)
    assert f"about {small.groups_needed:,} such groups" in str(small)
    assert at(small.groups_needed).outcome == "worse"


def test_a_lower_loss_with_more_misses_is_no_win(judged):
    steadier = odds(1)
    steadier[0] = -0.1
    (change,) = compare(judged(odds(2, noise=2.5).clip(0.5)), judged(steadier))
    assert (change.loss.verdict, change.outcome) == ("better", "inconclusive")


def test_a_lead_on_data_that_the_weights_were_fitted_on_is_no_evidence(judged):
    fitted, damaged = judged(odds(1), fitted=600), judged(odds(2, noise=2))
    for (change,) in (compare(damaged, fitted), compare(fitted, damaged)):
        assert (change.outcome, change.tie) == ("inconclusive", False)
        assert "fitted on this set" in str(change)
    assert overall(compare(fitted, judged(odds(2, noise=2), fitted=600))) == "worse"
