"""Chooses what is charted: each score over time, and goal runs against each other."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from hdrgroup.evaluation.evaluate import load_eval_config
from hdrgroup.evaluation.gates import WHOLE, Gate
from hdrgroup.objectives.criteria import locate
from hdrgroup.objectives.goal import Goal, Score
from hdrgroup.objectives.measure import read_outcome
from hdrgroup.objectives.records import load_evaluation
from hdrgroup.objectives.report.efforts import Effort, Reading
from hdrgroup.objectives.report.hypotheses import Tried
from hdrgroup.objectives.workspace import Objective
from hdrgroup.pages.chart import Chart, Point, chart


def over_time(
    objective: Objective, goal: Goal, tried: Sequence[Tried], efforts: Sequence[Effort]
) -> tuple[list[Chart], list[Chart]]:
    """Each data set's whole score and the gate that it has come least near; then the rest."""
    settings, _ = load_eval_config()
    homes = {score: locate(objective, score.dataset, settings).resolve() for score in goal.scores}
    gated = {homes[each] for each in goal.scores if each.gate.split == WHOLE and not each.sealed}
    dots: dict[Score, list[Point]] = defaultdict(list)
    for each in tried:
        if each.record.outcome != "finished" or each.record.script or each.record.solution:
            continue
        run = load_evaluation(each.home, each.record)
        for folder in (Path(result.folder) for result in run.datasets):
            if (home := (objective.root / folder).resolve()) not in gated:
                gated.add(home)
                homes[Score(Gate(WHOLE, "score", 0), folder)] = home
        for score in homes:
            if (value := read_outcome(objective, score, run, settings).value) is not None:
                title = f"{value:.2%}, {each.outcome}: {each.record.hypothesis}"
                style = each.record.verdict or ""
                dots[score].append(Point(each.time.timestamp(), value, title, style, run.id))

    lines = {score: _lines(score, efforts, lambda at: at.time.timestamp()) for score in homes}
    points = {score: [*dots[score], *(p for line in lines[score] for p in line)] for score in homes}
    scores = [score for score in homes if points[score]]
    times = [point.x for score in scores for point in points[score]]
    form = "%d %b %H:%M" if times and max(times) - min(times) > 3600 else "%H:%M:%S"

    def draw(score: Score) -> Chart:
        gate = score.gate.least if score in goal.scores else None
        title = f"whole: score on {score.dataset}" if gate is None else str(score)
        return chart(title, dots[score], lambda at: _clock(at, form), gate, lines[score])

    main = []
    for home in dict.fromkeys(homes[score] for score in scores):
        own = [score for score in scores if homes[score] == home]
        drawn = [score for score in own if score.gate.split != WHOLE]
        drawn.sort(key=lambda score: max(point.y for point in points[score]) - score.gate.least)
        main += [score for score in own if score not in drawn] + drawn[:1]
    return [*map(draw, main)], [draw(score) for score in scores if score not in main]


def by_cost(goal: Goal, efforts: Sequence[Effort]) -> list[Chart]:
    """The gate that any goal run was furthest from, by the minutes and the tokens used."""
    margins = {
        score: min(point.y for point in points) - score.gate.least
        for score in goal.scores
        if (points := [p for line in _lines(score, efforts, lambda at: 0) for p in line])
    }
    if not margins:
        return []
    score = min(margins, key=lambda each: margins[each])
    by_minutes = _lines(score, efforts, lambda reading: reading.minutes)
    by_tokens = _lines(score, efforts, lambda reading: reading.tokens)
    return [
        chart(f"{score}, by minutes", [], "{:,.1f}".format, score.gate.least, by_minutes),
        chart(f"{score}, by tokens", [], "{:,.0f}".format, score.gate.least, by_tokens),
    ]


def _lines(
    score: Score, efforts: Sequence[Effort], x: Callable[[Reading], float]
) -> list[list[Point]]:
    return [
        [
            Point(x(reading), outcome.value, f"{outcome.value:.2%}, {effort.name}")
            for reading in effort.readings
            for outcome in reading.outcomes
            if outcome.criterion == str(score) and outcome.value is not None
        ]
        for effort in efforts
    ]


def _clock(seconds: float, form: str) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime(form)
