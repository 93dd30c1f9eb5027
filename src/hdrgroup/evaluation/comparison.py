"""What changed between two runs. These fields are the keys of `compare --json`."""

from dataclasses import dataclass

BETTER, NO_WORSE, WORSE, INCONCLUSIVE = "better", "no worse", "worse", "inconclusive"
NOISE = "within noise"


@dataclass(frozen=True)
class Change:
    """On a case, on a data set, or on all of them pooled."""

    name: str
    groups: int
    fixed: int
    broken: int
    difference: float  # of the score
    interval: tuple[float, float]
    outcome: str

    @property
    def flips(self) -> str:
        return f"fixed {self.fixed:,} and broke {self.broken:,} groups"


@dataclass(frozen=True)
class LossChange:
    before: float
    after: float
    change: float  # as a share of `before`, like the interval
    interval: tuple[float, float]
    verdict: str  # better, worse or within noise

    def __str__(self) -> str:
        low, high = max(self.interval[0], -1), self.interval[1]
        return (
            f"loss {self.before:.4f} to {self.after:.4f}, {self.change:+z.0%} "
            f"(95% interval {low:+z.0%} to {high:+z.0%})"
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
    outcome: str = ""  # the judge's, on this set alone. Empty in the first release's ledgers
    tie: bool = False  # no group flipped
    groups_needed: int | None = None  # inconclusive, and a set of this size would settle it
    groups: int = 0

    @property
    def change(self) -> Change:
        counts = self.groups, len(self.fixed), len(self.broken)
        return Change(self.dataset, *counts, self.difference, self.interval, self.outcome)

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
        remarks = []
        if self.fitted[1]:
            remarks.append("the weights were fitted on this set: only broken groups count")
        if self.tie:
            remarks.append("a tie")
        if self.groups_needed:
            remarks.append(f"a set of about {self.groups_needed:,} such groups would settle it")
        return remarks

    def __str__(self) -> str:
        return f"{self.headline}: {'; '.join(self.figures + self.remarks)}"
