"""A sweep's result: a ranked table, and the best trial against the baseline."""

import json
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hdrgroup import files
from hdrgroup.evaluation.compare import Comparison, compare
from hdrgroup.objectives.records import load_evaluation
from hdrgroup.objectives.sweep.driver import Sweep, Trial

FORMAT_VERSION = 1
TABLE, PLOTS = "table.md", "plots.png"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Report:
    sweep: Sweep
    baseline: Trial
    trials: Sequence[Trial]  # in the order tried

    @property
    def folder(self) -> Path:
        return self.sweep.objective.artifacts / "sweeps" / self.sweep.name

    @property
    def ranked(self) -> list[Trial]:
        return sorted(self.trials, key=lambda trial: -trial.record.metrics.get("score", -1))

    @property
    def best(self) -> Trial | None:
        return next((each for each in self.ranked if each.record.outcome == "finished"), None)

    def comparisons(self) -> tuple[Comparison, ...]:
        if not self.best:
            return ()
        records = self.baseline.record, self.best.record
        return compare(*(load_evaluation(self.sweep.objective, record) for record in records))

    def table(self, most: int | None = None) -> str:
        """As Markdown, with its columns aligned."""
        keys = [axis.key for axis in self.sweep.axes]
        rows = [["run", "score", "misses", *keys]]
        for trial in [*self.ranked[:most], self.baseline]:
            record = trial.record
            name = record.id[-6:] if trial.point else "baseline"
            misses = f"{record.metrics['misses']:,.0f}" if "misses" in record.metrics else ""
            values = [trial.point.get(key) or _setting(record.config, key) for key in keys]
            rows.append([name, outcome(trial), misses, *values])
        rows = [[cell.replace("|", r"\|").replace("<", r"\<") for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)

    def conclusion(self) -> str:
        counts = Counter(trial.record.outcome for trial in self.trials)
        lines = [f"Trials: {', '.join(f'{count} {name}' for name, count in counts.most_common())}."]
        for change in self.comparisons():
            low, high = (100 * end for end in change.interval)
            lines.append(
                f"Best against the baseline on {change.dataset}: {change.before:.2%} to "
                f"{change.after:.2%}, {100 * change.difference:+.2f} points "
                f"(95% interval {low:+.2f} to {high:+.2f}), {change.verdict}."
            )
        return "\n".join(lines)

    def to_json(self) -> str:
        trials = [
            {
                "run": trial.record.id,
                "point": trial.point,
                "outcome": trial.record.outcome,
                "score": trial.record.metrics.get("score"),
            }
            for trial in self.trials
        ]
        fields = {
            "version": FORMAT_VERSION,
            "sweep": self.sweep.name,
            "baseline": self.baseline.record.id,
            "best": self.best.record.id if self.best else None,
            "comparisons": list(map(asdict, self.comparisons())),
            "trials": trials,
        }
        return json.dumps(fields, indent=1)

    def save(self) -> None:
        files.write_text(self.folder / "sweep.json", f"{self.to_json()}\n")
        files.write_text(self.folder / TABLE, f"{self.conclusion()}\n\n{self.table()}\n")
        try:
            from hdrgroup.objectives.sweep.plots import draw
        except ImportError:
            log.warning("the plots need Matplotlib: pip install -e '.[sweep]', and sweep again")
        else:
            draw(self.folder / PLOTS, self.sweep.axes, self.baseline, self.trials)


def outcome(trial: Trial) -> str:
    """Its score, or why it has none."""
    record = trial.record
    return f"{record.metrics['score']:.2%}" if record.outcome == "finished" else record.outcome


def _setting(config: Any, key: str) -> str:
    """The value at a dotted key. A whole group of settings has none to show."""
    for name in key.lstrip("+").split("."):
        config = config.get(name, {}) if isinstance(config, dict) else {}
    return "" if isinstance(config, dict) else str(config)
