"""Chooses what is charted: each score over time, and goal runs against each other."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from hdrgroup.evaluation.evaluate import load_eval_config
from hdrgroup.evaluation.gates import WHOLE, Gate
from hdrgroup.objectives.criteria import locate
from hdrgroup.objectives.goal import Goal, ScoreCriterion
from hdrgroup.objectives.measure import read_outcome
from hdrgroup.objectives.metrics import Metric
from hdrgroup.objectives.records import load_evaluation
from hdrgroup.objectives.report.efforts import Effort, Reading
from hdrgroup.objectives.report.hypotheses import Tried
from hdrgroup.objectives.workspace import Objective
from hdrgroup.pages.chart import Chart, Dot, chart, plain_scale


def over_time(
    objective: Objective,
    goal: Goal,
    tried: Sequence[Tried],
    efforts: Sequence[Effort],
    listed: Collection[str],
) -> tuple[list[Chart], list[Chart]]:
    """Each data set's whole score and the gate that it has come least near; then the rest."""
    settings, _ = load_eval_config()
    homes = {score: locate(objective, score.dataset, settings).resolve() for score in goal.scores}
    gated = {homes[each] for each in goal.scores if each.gate.split == WHOLE and not each.sealed}
    dots: dict[ScoreCriterion, list[Dot]] = defaultdict(list)
    for each in tried:
        if each.record.outcome != "finished" or each.record.script or each.record.solution:
            continue
        run = load_evaluation(each.home, each.record)
        for folder in (Path(result.folder) for result in run.datasets):
            if (home := (objective.root / folder).resolve()) not in gated:
                gated.add(home)
                homes[ScoreCriterion(Gate(WHOLE, "score", 0), folder)] = home
        for score in homes:
            outcome = read_outcome(objective, score, run, settings)
            if outcome.value is not None:
                dot = _dot(each, outcome.value, outcome.figure, listed)
                dots[score].append(replace(dot, style="fitted") if outcome.note else dot)

    lines = {score: _lines(score, efforts, lambda at: at.time.timestamp()) for score in homes}
    points = {score: [*dots[score], *(p for line in lines[score] for p in line)] for score in homes}
    scores = [score for score in homes if points[score]]
    clock = _clock([point.x for score in scores for point in points[score]])

    def draw(score: ScoreCriterion) -> Chart:
        gate = score.gate.least if score in goal.scores else None
        title = f"whole: score on {score.dataset}" if gate is None else str(score)
        return chart(title, dots[score], clock, gate, lines[score])

    main = []
    for home in dict.fromkeys(homes[score] for score in scores):
        own = [score for score in scores if homes[score] == home]
        drawn = [score for score in own if score.gate.split != WHOLE]
        drawn.sort(key=lambda score: max(point.y for point in points[score]) - score.gate.least)
        main += [score for score in own if score not in drawn] + drawn[:1]
    return [*map(draw, main)], [draw(score) for score in scores if score not in main]


def of_scripts(
    goal: Goal, tried: Sequence[Tried], efforts: Sequence[Effort], listed: Collection[str]
) -> list[Chart]:
    """Each metric over time: first those that the goal bounds, then the most often reported."""
    dots: dict[tuple[str, float | None], list[Dot]] = defaultdict(list)
    for each in tried:
        if (record := each.record).script and record.outcome == "finished":
            for name, value in record.metrics.items():
                bounds = [m for m in goal.metrics if m.name == name and m.is_in(record)]
                keys: list[tuple[str, float | None]] = [(str(m), m.bound) for m in bounds]
                for key in keys or [(f"{name}, from {Path(record.script).name}", None)]:
                    dots[key].append(_dot(each, value, f"{value:g}", listed))
    lines: dict[tuple[str, float | None], list[list[Dot]]] = {
        (str(each), each.bound): _lines(each, efforts, lambda at: at.time.timestamp())
        for each in goal.metrics
    }
    charts = []
    for key in sorted({**lines, **dots}, key=lambda key: (key[1] is None, -len(dots[key]))):
        own = lines.get(key, [])
        if times := [point.x for points in (dots[key], *own) for point in points]:
            charts.append(chart(key[0], dots[key], _clock(times), key[1], own, plain_scale))
    return charts


def by_cost(goal: Goal, efforts: Sequence[Effort]) -> list[Chart]:
    """The gate that any goal run was furthest from, or else a metric, by minutes and tokens."""
    margins = {
        score: min(point.y for point in points) - score.gate.least
        for score in goal.scores
        if (points := [p for line in _lines(score, efforts, lambda at: 0) for p in line])
    }
    measured = [each for each in goal.metrics if any(_lines(each, efforts, lambda at: 0))]
    shown: ScoreCriterion | Metric
    if margins:
        shown = min(margins, key=lambda each: margins[each])
        draw = partial(chart, rule=shown.gate.least)
    elif measured:
        shown = measured[0]
        draw = partial(chart, rule=shown.bound, scale=plain_scale)
    else:
        return []
    by_minutes = _lines(shown, efforts, lambda reading: reading.minutes)
    by_tokens = _lines(shown, efforts, lambda reading: reading.tokens)
    return [
        draw(f"{shown}, by minutes", [], "{:,.1f}".format, lines=by_minutes),
        draw(f"{shown}, by tokens", [], "{:,.0f}".format, lines=by_tokens),
    ]


def _lines(
    score: ScoreCriterion | Metric, efforts: Sequence[Effort], x: Callable[[Reading], float]
) -> list[list[Dot]]:
    return [
        [
            Dot(x(reading), outcome.value, f"{outcome.figure}, {effort.name}")
            for reading in effort.readings
            for outcome in reading.outcomes
            if outcome.criterion == str(score) and outcome.value is not None
        ]
        for effort in efforts
    ]


def _dot(tried: Tried, value: float, figure: str, listed: Collection[str]) -> Dot:
    record = tried.record
    title = f"{figure}, {tried.outcome}: {record.hypothesis} {' '.join(record.arguments)}"
    anchor = record.id if record.id in listed else ""
    return Dot(tried.time.timestamp(), value, title.strip(), record.standing or "", anchor)


def _clock(times: Sequence[float]) -> Callable[[float], str]:
    form = "%d %b %H:%M" if times and max(times) - min(times) > 3600 else "%H:%M:%S"
    return lambda seconds: datetime.fromtimestamp(seconds, UTC).strftime(form)
