"""What the rounds still import, until they call the judge."""

from collections.abc import Sequence

from hdrgroup.evaluation.comparison import BETTER, INCONCLUSIVE, WORSE, Comparison
from hdrgroup.evaluation.judge import judge, judge_runs
from hdrgroup.evaluation.results import Result, Run


def compare(before: Run, after: Run) -> tuple[Comparison, ...]:
    return judge_runs(before, after).datasets


def compare_results(before: Result, after: Result) -> Comparison:
    return judge([before], [after]).datasets[0]


def overall(comparisons: Sequence[Comparison]) -> str:
    outcomes = {each.outcome for each in comparisons}
    return next((outcome for outcome in (WORSE, BETTER) if outcome in outcomes), INCONCLUSIVE)


def holds_level(comparisons: Sequence[Comparison]) -> bool:
    return not any(e.broken for e in comparisons) and not all(e.fitted[1] for e in comparisons)
