"""The judge's answer, and the lines in which every command prints it."""

from dataclasses import dataclass

from hdrgroup.evaluation.comparison import BETTER, NO_WORSE, WORSE, Change, Comparison
from hdrgroup.evaluation.flips import ONE_SIDED


@dataclass(frozen=True)
class Judgement:
    outcome: str  # better, no worse, worse or inconclusive
    reason: str
    pooled: Change  # its groups are those that can speak for a change
    cases: tuple[Change, ...]  # each over all the data sets
    datasets: tuple[Comparison, ...]
    left_out: tuple[str, ...] = ()  # folders that only one side scored
    loss: float | None = None  # its change, as a share. It ranks ideas that flip no group

    @property
    def ships(self) -> bool:
        return self.outcome in (BETTER, NO_WORSE)

    def __str__(self) -> str:
        return f"{self.outcome}: {self.reason}"

    def lines(self) -> list[str]:
        """A table, the notes on it, and last the verdict."""
        sets = [each.change for each in self.datasets]
        every = *sets, *self.cases, self.pooled
        width = max(len(each.name) for each in every) + 2

        def rows(title: str, changes: list[Change]) -> list[str]:
            head = f"{title:<{width}}{'groups':>7}{'fixed':>7}{'broken':>7}  change in points"
            return [head, *(_row(each, width) for each in changes), ""] if changes else []

        lines = [*rows("case", [*self.cases]), *rows("set", [*sets, self.pooled])]
        if any(
            each.outcome == WORSE and not each.fixed and each.interval[1] >= 0 for each in every
        ):
            rule = f"{ONE_SIDED} broken groups or more and no fixed one"
            lines.append(f"A row with {rule} is worse, even if its interval reaches 0.")
        if fitted := [each.dataset for each in self.datasets if each.fitted[1]]:
            lines.append(
                f"The weights were fitted on {', '.join(fitted)}, where only broken groups count. "
                "So the pooled row leaves out the size and the fixed groups of such a set."
            )
        if self.left_out:
            lines.append(f"Left out, as only one side scored them: {', '.join(self.left_out)}.")
        if self.loss is not None:
            by = f"{self.loss:+.0%}" if abs(self.loss) >= 0.01 else "less than 1%"
            lines.append(f"The loss changed by {by}, which decides nothing.")
        return [*lines, f"Verdict: {self.outcome}, as {self.reason}."]


def _row(change: Change, width: int) -> str:
    low, high = (100 * end for end in change.interval)
    points = f"{100 * change.difference:+z6.2f} ({low:+.2f} to {high:+.2f})"
    counts = f"{change.groups:>7,}{change.fixed:>7,}{change.broken:>7,}"
    outcome = change.outcome if change.fixed or change.broken else "nothing changed"
    return f"{change.name:<{width}}{counts}  {points:<28}{outcome}"
