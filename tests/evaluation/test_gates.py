import pytest

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.evaluate import load_eval_config
from hdrgroup.evaluation.gates import Gate, allowed_misses, read_gates


def test_the_shipped_gates_are_the_challenges(gates):
    assert [(g.split, g.statistic, round(g.least * 100, 2)) for g in gates] == [
        ("random10", "mean", 99.40),
        ("random10", "p10", 99.25),
        ("random10", "worst", 99.05),
        ("random20", "mean", 99.35),
        ("random20", "p10", 99.15),
        ("random20", "worst", 99.00),
        ("random40", "mean", 99.25),
        ("random40", "median", 99.20),
        ("random40", "worst", 98.95),
        ("random80", "mean", 99.15),
        ("random80", "median", 99.10),
        ("random80", "worst", 98.90),
    ]


def test_a_value_on_its_gate_passes_however_it_was_rounded():
    gate = Gate("whole", "score", 0.3)
    assert gate.check(1 - 0.7 - 1e-16).passed
    assert not gate.check(0.2999).passed


def test_the_allowance_grows_with_the_set(gates):
    assert allowed_misses(538, gates, 30) == 0
    assert 80 < allowed_misses(19_000, gates, 30) <= 114  # the highest gate leaves 0.6%
    assert allowed_misses(1000, [Gate("whole", "score", 0.99)], 30) == 10


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"random10": {"mean": 99.4}}, "from 0 to 1"),
        ({"random10": {"p5": 0.9}}, "has no 'p5'"),
        ({"random0": {"mean": 0.9}}, "no split"),
        ({"random10": 0.9}, "written like"),
        ({}, "no gates"),
        ({"random10": {}}, "no gates"),
    ],
)
def test_a_bad_gate_is_named(table, cause):
    with pytest.raises(HdrGroupError, match=cause):
        read_gates(table)


def test_overrides_add_and_remove_gates():
    assert Gate("whole", "score", 0.98) in load_eval_config(["+gates.whole.score=0.98"])[1]
    assert load_eval_config(["~gates"])[1] == ()
