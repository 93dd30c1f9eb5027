"""Compares two runs group by group, on the whole of each data set."""

from collections import Counter
from dataclasses import dataclass

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.intervals import paired_interval
from hdrgroup.evaluation.results import Result, Run


@dataclass(frozen=True)
class Comparison:
    dataset: str
    before: float
    after: float
    difference: float
    interval: tuple[float, float]
    verdict: str  # "better" or "worse" if the interval excludes 0, otherwise "within noise"
    fixed: tuple[str, ...]  # groups
    broken: tuple[str, ...]

    def __str__(self) -> str:
        low, high = (100 * end for end in self.interval)
        return (
            f"{self.verdict} on {self.dataset}: {self.before:.2%} to {self.after:.2%}, "
            f"95% interval {low:+.2f} to {high:+.2f} points"
        )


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
    return tuple(_compare(result, later[result.fingerprint]) for result in before.datasets)


def _compare(before: Result, after: Result) -> Comparison:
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
        verdict="better" if low > 0 else "worse" if high < 0 else "within noise",
        fixed=tuple(sorted(miss.group for miss in fixed)),
        broken=tuple(sorted(miss.group for miss in broken)),
    )
