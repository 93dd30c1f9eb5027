from pathlib import Path

import pytest

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.gates import Gate
from hdrgroup.objectives.goal import Command, ScoreCriterion, parse_goal

MEAN, P10 = Gate("random10", "mean", 0.994), Gate("random10", "p10", 0.9925)


def read(*lines):
    return parse_goal("\n".join(["<completion_criteria>", *lines, "</completion_criteria>"]))


@pytest.mark.parametrize(
    "line",
    [
        "random10: mean >= 99.40%, p10 >= 99.25%",
        "- random10: mean>=99.4%,p10>=99.25%.",
        "  * [ ] **random10**: mean ≥ 99.4 %, p10 ≥ 99.25\u00a0%",
        "1. [x] `random10: mean >= 0.994, p10 >= .9925`",
        "+ **Random10:** MEAN >= **99.40%**; P10 >= `99.25%`",
        "• _random 10_ : mean => 99,4% and p10 at least 99,25 %",
        "> random_10 \u2014 mean &gt;= 99.4%, and p10 \\>= 99.25%",
        "random10\uff1a\tmean: >= 99.4\uff05 p10: >= 99.25%\r",
        "```text\nrandom10: mean >= 99.4%\nrandom10: p10 >= 99.25%\n```",
    ],
)
def test_gates_read_the_same_however_they_are_typed(line):
    goal = read(line)
    assert (goal.criteria, goal.prose) == (
        (ScoreCriterion(MEAN, None), ScoreCriterion(P10, None)),
        (),
    )


@pytest.mark.parametrize(
    "line",
    [
        "random10: mean >= 99.4",
        "random10: mean >= 0.994%",
        "random10: mean >= 994%",
        "random10: mean > 99.4%",
        "random10: mean <= 99.4%",
        "random10: mean = 99.4%",
        "random10: mean 99.4%",
        "random10: mean >= TBD",
        "random10 mean >= TBD",
        "random10: average >= 99.4%",
        "random10: mean >= 99.4%, p10",
        "random10: mean >= 99.4% on data/a, p10 >= 99%",
        "random10: mean >= 99.4% on data/a (the open part)",
        "random0: mean >= 99.4%",
        "randm10: mean >= 99.4%",
        "rnadom10: maen >= 99.4%",
        "random10:",
        "p10 >= 99.25%",
        "| random10 | 99.40 | 99.25 |",
        "| random10 | 99 | 98 |",
        "~~random10: mean >= 99.4%~~",
        "The sealed score must be at least 98%.",
        "Reach a score of 99% on the real photos.",
        "sealed: mean >= 98%",
        "command:",
        "command: `make lint` and `make test`",
        "cmd: `make test`",
        "data:",
        "data: data/a",
        "### data/medium",
        "Every gate holds on `data/medium`.",
    ],
)
def test_a_line_that_is_nearly_a_criterion_is_an_error_that_names_it(line):
    with pytest.raises(HdrGroupError, match=r"goal\.md, line 3 "):
        read("whole: score >= 90%", f"- {line}".replace("- #", "#"))


def test_data_sets_hold_for_the_gates_below_them_unless_a_gate_names_its_own():
    goal = read(
        "whole >= 90%",
        "- **Data sets:** data/a_1, ../B and /c.",
        "- random10: mean >= 99.4%",
        "- Sealed part: score >= 98% on `data/my set`",
        "On `data/d`:",
        "- random10: p10 >= 99.25%",
        "- random10 on data/_e_: p10 >= 99.25%",
    )
    assert goal.criteria == (
        ScoreCriterion(Gate("whole", "score", 0.9), None),
        *(ScoreCriterion(MEAN, Path(name)) for name in ("data/a_1", "../B", "/c")),
        ScoreCriterion(Gate("whole", "score", 0.98), Path("data/my set"), sealed=True),
        ScoreCriterion(P10, Path("data/d")),
        ScoreCriterion(P10, Path("data/_e_")),
    )
    assert read(*map(str, goal.criteria)).criteria == goal.criteria


@pytest.mark.parametrize(
    "line",
    [
        "command: {}",
        "- [ ] **Command:** `{}`",
        "2) `command`: ``{}`` must pass",
        "- `command: {}`",
    ],
)
def test_a_command_is_kept_exactly(line):
    command = "test $(ls *_a_* | wc -l) -ge 2 && echo 'score >= 99%' \\> x"
    assert read(line.format(command)).criteria == (Command(command),)


def test_what_cannot_be_computed_is_kept_as_prose():
    goal = read(
        "## Gates",
        "All of these hold:",
        "- The docs explain the new",
        "  statistic.",
        "",
        "The sealed part was scored at most 2 times.",
        "",
        "The code reads well.",
        "- judge: mean CPU time <= 10 ms",
    )
    assert goal.criteria == ()
    assert goal.prose == (
        "The docs explain the new statistic.",
        "The sealed part was scored at most 2 times.",
        "The code reads well.",
        "mean CPU time <= 10 ms",
    )


def test_blocks_are_tags_around_markdown():
    goal = parse_goal(
        "# Title\n<GOAL>a < b & c: see <success_metrics> and `</goal>`</goal>\n"
        "<notes by='me'>\nrandom10: mean was 97.2%\n</notes>\n"
        "<success_metrics>random10: mean >= 99.4%</success_metrics>\n"
        "<completion_criteria>\nrandom10: mean >= 0.994\n</completion_criteria>"
    )
    assert list(goal.blocks) == ["goal", "notes", "success_metrics", "completion_criteria"]
    assert goal.blocks["goal"] == "a < b & c: see <success_metrics> and `</goal>`"
    assert goal.criteria == (ScoreCriterion(MEAN, None),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n<goal>\nWin.", "line 2: <goal> needs its </goal>"),
        ("<goal>a</goal>\n<goal>b</goal>", "line 2: <goal> comes twice"),
        ("<goal>\n- random10: mean >= 99%\n</goal>", "line 2 .* move it"),
        ("<completion_criteria></completion_criteria>\nsealed >= 98%", "line 2 .* move it"),
        ("<goal>a</goal>\n- command: make test", "line 2 .* move it"),
    ],
)
def test_a_broken_block_or_a_criterion_outside_one_is_an_error(text, cause):
    with pytest.raises(HdrGroupError, match=cause):
        parse_goal(text)
