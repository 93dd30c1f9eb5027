"""A sweep's result: a ranked table, and the best trial against the baseline."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hdrgroup import files
from hdrgroup.evaluation.compare import compare
from hdrgroup.evaluation.comparison import Comparison
from hdrgroup.ids import TAIL
from hdrgroup.objectives.records import load_evaluation, rank
from hdrgroup.objectives.sweep.driver import Sweep, Trial
from hdrgroup.objectives.sweep.plots import CAPTION, charts
from hdrgroup.objectives.sweep.space import overrides
from hdrgroup.pages.picture import draw_charts

FORMAT_VERSION = 1
TABLE, PLOTS = "table.md", "plots.png"
RANKED_BY = "score", "misses"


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
        """The baseline too."""
        trials = {trial.record.id: trial for trial in (*self.trials, self.baseline)}
        return [trials[record.id] for record in rank(trial.record for trial in trials.values())]

    @property
    def best(self) -> Trial:
        """The baseline, unless a trial beat it."""
        return self.ranked[0]

    def comparisons(self, trial: Trial | None = None) -> tuple[Comparison, ...]:
        """A finished trial, or else the best, against the baseline."""
        records = self.baseline.record, (trial or self.best).record
        return compare(*(load_evaluation(self.sweep.objective, record) for record in records))

    def table(self, most: int | None = None) -> str:
        """As Markdown, with its columns aligned."""
        keys = [axis.key for axis in self.sweep.axes]
        rows = [["run", "score", "misses", "loss", *keys]]
        for trial in [
            t for n, t in enumerate(self.ranked) if not most or n < most or t is self.baseline
        ]:
            record = trial.record
            name = record.id[-TAIL:] if trial.point else "baseline"
            misses = f"{record.metrics['misses']:,.0f}" if "misses" in record.metrics else ""
            values = [trial.point.get(key) or _setting(record.config, key) for key in keys]
            loss = f"{record.metrics['loss']:.4f}" if "loss" in record.metrics else ""
            rows.append([name, outcome(trial), misses, loss, *values])
        rows = [[cell.replace("|", r"\|").replace("<", r"\<") for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)

    def conclusion(self) -> str:
        counts = Counter(trial.record.outcome for trial in self.trials)
        lines = [f"Trials: {', '.join(f'{count} {name}' for name, count in counts.most_common())}."]
        level = [
            trial
            for trial in self.ranked
            if all(trial.record.metrics.get(n) == self.best.record.metrics[n] for n in RANKED_BY)
        ]
        if self.best is self.baseline:
            lines.append("Nothing beat the baseline.")
        else:
            lines.append(f"The best is {_name(self.best)}.")
            lines += map(str, self.comparisons())
        if ties := len(level) - 1:
            lines.append(f"{ties} {'trial ties' if ties == 1 else 'trials tie'} with it on score.")
            steadiest = min(level, key=lambda trial: trial.record.metrics.get("loss", math.inf))
            if steadiest is not self.best:
                lines.append(f"The lowest loss of those is that of {_name(steadiest)}.")
                lines += map(str, self.comparisons(steadiest))
        if fitted := sorted({folder for each in self.ranked for folder in each.record.fitted}):
            lines.append(f"Weights were fitted on {', '.join(fitted)}, which flatters them.")
        return "\n".join(lines)

    def to_json(self) -> str:
        trials = [
            {
                "run": trial.record.id,
                "point": trial.point,
                "outcome": trial.record.outcome,
                "score": trial.record.metrics.get("score"),
                "loss": trial.record.metrics.get("loss"),
            }
            for trial in self.trials
        ]
        fields = {
            "version": FORMAT_VERSION,
            "sweep": self.sweep.name,
            "baseline": self.baseline.record.id,
            "best": self.best.record.id,
            "comparisons": list(map(asdict, self.comparisons())),
            "trials": trials,
        }
        return json.dumps(fields, indent=1)

    def save(self) -> None:
        files.write_text(self.folder / "sweep.json", f"{self.to_json()}\n")
        files.write_text(self.folder / TABLE, f"{self.conclusion()}\n\n{self.table()}\n")
        picture = draw_charts(
            charts(self.sweep.axes, self.baseline, self.trials, self.best),
            f"{self.conclusion()}\n{CAPTION}",
        )
        with files.replacing(self.folder / PLOTS) as scratch:
            picture.save(scratch)


def outcome(trial: Trial) -> str:
    """Its score, or why it has none."""
    record = trial.record
    return f"{record.metrics['score']:.2%}" if record.outcome == "finished" else record.outcome


def _name(trial: Trial) -> str:
    return f"{trial.record.id[-TAIL:]}, with {' '.join(overrides(trial.point))}"


def _setting(config: Any, key: str) -> str:
    """The value at a dotted key. A whole group of settings has none to show."""
    for name in key.lstrip("+").split("."):
        config = config.get(name, {}) if isinstance(config, dict) else {}
    return "" if isinstance(config, dict) else str(config)
