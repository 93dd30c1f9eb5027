"""Compares two runs place by place, on the whole of each data set."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.comparison import (
    BETTER,
    INCONCLUSIVE,
    NOISE,
    WORSE,
    Comparison,
    LossChange,
)
from hdrgroup.evaluation.intervals import paired_interval, sum_interval
from hdrgroup.evaluation.loss import read_places
from hdrgroup.evaluation.results import Result, Run

LEAST_EFFECT = 1.15  # a smaller ratio of losses is no difference, however sure
POWER = 2.0  # times the data at which an effect just shows, for it to show four times in five


def compare(before: Run, after: Run) -> tuple[Comparison, ...]:
    """One comparison for each data set. Both runs must have scored the very same data."""
    for run, other in ((before, after), (after, before)):
        if run.sealed:
            raise HdrGroupError(
                f"run {run.id} scored a sealed part, whose misses are not kept: compare open runs"
            )
        for result in run.datasets:
            if result.fingerprint not in {theirs.fingerprint for theirs in other.datasets}:
                raise HdrGroupError(
                    f"run {other.id} did not score the photos and labels that {run.id} found in "
                    f"{result.folder}: evaluate both on the same data"
                )
    later = {result.fingerprint: result for result in after.datasets}
    return tuple(compare_results(result, later[result.fingerprint]) for result in before.datasets)


def overall(comparisons: Sequence[Comparison]) -> str:
    """Worse if so on any data set, else better if so on any, else inconclusive."""
    outcomes = {each.outcome for each in comparisons}
    return next((outcome for outcome in (WORSE, BETTER) if outcome in outcomes), INCONCLUSIVE)


def holds_level(comparisons: Sequence[Comparison]) -> bool:
    """Whether the second run is shown to be no worse, on some data that it was not fitted on."""

    def level(each: Comparison) -> bool:
        steady = each.loss.interval[1] < LEAST_EFFECT - 1 if each.loss else not each.broken
        return each.difference >= 0 and steady

    return all(map(level, comparisons)) and not all(each.fitted[1] for each in comparisons)


def compare_results(before: Result, after: Result) -> Comparison:
    found = replace(_scores(before, after), loss=_losses(before, after))
    outcome = found.verdict
    if outcome == NOISE and found.loss:
        against = found.difference < 0 if found.loss.verdict == BETTER else found.difference > 0
        outcome = NOISE if against else found.loss.verdict
    # Weights do well on what they were fitted on, so a lead there shows nothing.
    fitted = {BETTER: after.fitted, WORSE: before.fitted and not after.fitted}
    found = replace(found, fitted=(bool(before.fitted), bool(after.fitted)))
    if outcome != NOISE and not fitted[outcome]:
        return replace(found, outcome=outcome)
    if after.fitted or outcome != NOISE:
        return found
    return _unsettled(found, before.groups)


def _scores(before: Result, after: Result) -> Comparison:
    fixed, broken = set(before.missed) - set(after.missed), set(after.missed) - set(before.missed)
    gains = Counter((miss.place, miss.place_groups) for miss in fixed)
    gains.subtract((miss.place, miss.place_groups) for miss in broken)
    places = Counter({(int(size), 0): count for size, count in before.places.items()})
    for (_, size), gain in gains.items():
        places[size, 0] -= 1
        places[size, gain] += 1
    low, high = paired_interval(places)
    return Comparison(
        dataset=before.name,
        before=before.score,
        after=after.score,
        difference=(len(fixed) - len(broken)) / before.groups,
        interval=(low, high),
        verdict=BETTER if low > 0 else WORSE if high < 0 else NOISE,
        fixed=tuple(sorted(miss.group for miss in fixed)),
        broken=tuple(sorted(miss.group for miss in broken)),
        outcome=INCONCLUSIVE,
    )


def _losses(before: Result, after: Result) -> LossChange | None:
    old, new = read_places(before.place_losses), read_places(after.place_losses)
    if len(old) < 2 or len(new) < 2 or not (before.loss and after.loss):
        return None
    low, high = (end / (before.loss * before.groups) for end in sum_interval(new - old))
    ratio = after.loss / before.loss
    better, worse = high < 0 and ratio <= 1 / LEAST_EFFECT, low > 0 and ratio >= LEAST_EFFECT
    verdict = BETTER if better else WORSE if worse else NOISE
    return LossChange(before.loss, after.loss, ratio - 1, (low, high), verdict)


def _unsettled(found: Comparison, groups: int) -> Comparison:
    """Say whether the runs are shown to tie, or else how large a set would settle it."""
    loss, least, most = found.loss, 1 / LEAST_EFFECT - 1, LEAST_EFFECT - 1
    if loss and not found.difference and least < loss.interval[0] <= loss.interval[1] < most:
        return replace(found, tie=True)
    if loss and loss.verdict == NOISE and not least < loss.change < most:
        (low, high), distance = loss.interval, abs(loss.change)
    elif found.difference:
        (low, high), distance = found.interval, abs(found.difference)
    elif loss:
        (low, high), distance = loss.interval, min(most - loss.change, loss.change - least)
    else:
        return replace(found, tie=not found.broken)
    needed = groups * POWER * max(1.0, (high - low) / 2 / distance) ** 2
    return replace(found, groups_needed=int(float(f"{needed:.2g}")))
