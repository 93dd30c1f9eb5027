"""What changed between two runs on one data set. These fields are the keys of `compare --json`."""

from dataclasses import dataclass

BETTER, WORSE, NOISE, INCONCLUSIVE = "better", "worse", "within noise", "inconclusive"


@dataclass(frozen=True)
class LossChange:
    before: float
    after: float
    change: float  # as a share of `before`, like the interval
    interval: tuple[float, float]
    verdict: str  # better, worse or within noise

    def __str__(self) -> str:
        low, high = max(self.interval[0], -1), self.interval[1]
        small = self.verdict == NOISE and low * high > 0
        verdict = "too small to count" if small else self.verdict
        return (
            f"loss {self.before:.4f} to {self.after:.4f}, {self.change:+.0%} "
            f"({verdict}: 95% interval {low:+.0%} to {high:+.0%})"
        )


@dataclass(frozen=True)
class Comparison:
    dataset: str
    before: float  # this field and the next six are of the score
    after: float
    difference: float
    interval: tuple[float, float]
    verdict: str  # better or worse if the interval excludes 0, otherwise within noise
    fixed: tuple[str, ...]  # groups
    broken: tuple[str, ...]
    loss: LossChange | None = None  # None unless both runs have one
    fitted: tuple[bool, bool] = False, False  # whether each run's weights were fitted on the set
    outcome: str = ""  # better, worse or inconclusive. Empty in the first release's ledgers
    tie: bool = False  # inconclusive, because any difference is shown to be too small to matter
    groups_needed: int | None = None  # inconclusive, and a set of this size would settle it

    @property
    def headline(self) -> str:
        return f"{self.outcome or self.verdict} on {self.dataset}"

    @property
    def figures(self) -> list[str]:
        low, high = (100 * end for end in self.interval)
        score = (
            f"score {self.before:.2%} to {self.after:.2%} "
            f"({self.verdict}: 95% interval {low:+.2f} to {high:+.2f} points)"
        )
        return [score, *([str(self.loss)] if self.loss else [])]

    @property
    def remarks(self) -> list[str]:
        whose = {(True, True): "both runs'", (True, False): "the first run's"}
        remarks = []
        if any(self.fitted):
            named = whose.get(self.fitted, "the second run's")
            remarks.append(f"{named} weights were fitted on this set: a lead here is no evidence")
        if self.tie:
            remarks.append("a tie: any difference is too small to matter")
        if self.groups_needed:
            remarks.append(f"a set of about {self.groups_needed:,} such groups would settle it")
        return remarks

    def __str__(self) -> str:
        return f"{self.headline}: {'; '.join(self.figures + self.remarks)}"
