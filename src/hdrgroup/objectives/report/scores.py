"""Charts the criteria that have moved: over time, and by what goal runs spent on them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime

from hdrgroup.evaluation.evaluate import load_eval_config
from hdrgroup.objectives.goal import ScoreCriterion
from hdrgroup.objectives.measure import Measurement, metric_outcome, read_outcome
from hdrgroup.objectives.metrics import Metric
from hdrgroup.objectives.records import load_evaluation
from hdrgroup.objectives.report.efforts import Effort, Reading
from hdrgroup.objectives.report.hypotheses import Tried
from hdrgroup.objectives.status import Status
from hdrgroup.pages.chart import Chart, Dot, chart, plain_scale

Charted = ScoreCriterion | Metric


def criterion_charts(
    status: Status, tried: Sequence[Tried], efforts: Sequence[Effort], anchors: Mapping[str, str]
) -> tuple[list[Chart], list[Chart]]:
    """Over time, each data set's hardest gate and each bounded metric. Then the first, by cost."""
    dots = _dots(status, tried, anchors)
    lines = {each: _lines(each, efforts, lambda at: at.time.timestamp()) for each in dots}
    every = {each: [*dots[each], *(dot for line in lines[each] for dot in line)] for each in dots}
    moved = [each for each in dots if len({dot.y for dot in every[each]}) > 1]
    gates = [each for each in moved if isinstance(each, ScoreCriterion)]
    gates.sort(key=lambda each: max(dot.y for dot in every[each]) - each.gate.least, reverse=True)
    hardest = {each.dataset: each for each in gates}
    shown: list[Charted] = [*hardest.values(), *(each for each in moved if each not in gates)]

    def draw(
        of: Charted, by: str, dots: list[Dot], lines: list[list[Dot]], tick: Callable[..., str]
    ) -> Chart:
        if isinstance(of, Metric):
            return chart(f"{of}{by}", dots, tick, of.bound, lines, plain_scale)
        return chart(f"{of}{by}", dots, tick, of.gate.least, lines)

    over_time = [draw(each, "", dots[each], lines[each], _clock(every[each])) for each in shown]
    for each in shown:
        if len({dot.y for line in lines[each] for dot in line}) > 1:
            minutes = _lines(each, efforts, lambda reading: reading.minutes)
            tokens = _lines(each, efforts, lambda reading: reading.tokens)
            return over_time, [
                draw(each, ", by minutes", [], minutes, "{:,.1f}".format),
                draw(each, ", by tokens", [], tokens, "{:,.0f}".format),
            ]
    return over_time, []


def _dots(
    status: Status, tried: Sequence[Tried], anchors: Mapping[str, str]
) -> dict[Charted, list[Dot]]:
    goal, (settings, _) = status.goal, load_eval_config()

    def measured(each: Tried) -> Iterator[tuple[Charted, Measurement]]:
        record = each.record
        if record.script:
            for metric in (metric for metric in goal.metrics if metric.is_in(record)):
                yield metric, metric_outcome(metric, record.metrics, record.id)
        elif not record.solution:
            run = load_evaluation(each.home, record)
            for score in goal.scores:
                yield score, read_outcome(status.objective, score, run, settings)

    criteria: list[Charted] = [*goal.scores, *goal.metrics]
    dots: dict[Charted, list[Dot]] = {each: [] for each in criteria}
    for each in (each for each in tried if each.record.outcome == "finished"):
        for criterion, found in measured(each):
            if found.value is not None:
                title = f"{found.figure}, {each.outcome}: {each.record.hypothesis}"
                style = "fitted" if each.record.fitted else each.record.standing or ""
                dot = Dot(each.time.timestamp(), found.value, title, style, anchors[each.record.id])
                dots[criterion].append(dot)
    return dots


def _lines(
    criterion: Charted, efforts: Sequence[Effort], x: Callable[[Reading], float]
) -> list[list[Dot]]:
    return [
        [
            Dot(x(reading), outcome.value, f"{outcome.figure}, {effort.name}")
            for reading in effort.readings
            for outcome in reading.outcomes
            if outcome.criterion == str(criterion) and outcome.value is not None
        ]
        for effort in efforts
    ]


def _clock(dots: Sequence[Dot]) -> Callable[[float], str]:
    times = [dot.x for dot in dots]
    form = "%d %b %H:%M" if max(times) - min(times) > 3600 else "%H:%M:%S"
    return lambda seconds: datetime.fromtimestamp(seconds, UTC).strftime(form)
