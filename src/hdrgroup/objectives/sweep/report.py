"""A sweep's result: a ranked table, and the best trial against the baseline."""

import json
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

    def comparisons(self) -> tuple[Comparison, ...]:
        records = self.baseline.record, self.best.record
        return compare(*(load_evaluation(self.sweep.objective, record) for record in records))

    def table(self, most: int | None = None) -> str:
        """As Markdown, with its columns aligned."""
        keys = [axis.key for axis in self.sweep.axes]
        rows = [["run", "score", "misses", *keys]]
        for trial in [
            t for n, t in enumerate(self.ranked) if not most or n < most or t is self.baseline
        ]:
            record = trial.record
            name = record.id[-TAIL:] if trial.point else "baseline"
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
        level = [self.best.record.metrics[name] for name in ("score", "misses")]
        ties = sum(
            [t.record.metrics.get(n) for n in ("score", "misses")] == level for t in self.ranked[1:]
        )
        tied = f" Trials that tie with it: {ties}." if ties else ""
        if self.best is self.baseline:
            lines.append(f"Nothing beat the baseline.{tied}")
        else:
            settings = " ".join(overrides(self.best.point))
            lines.append(f"The best is {self.best.record.id[-TAIL:]}, with {settings}.{tied}")
            lines += map(str, self.comparisons())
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
            "best": self.best.record.id,
            "comparisons": list(map(asdict, self.comparisons())),
            "trials": trials,
        }
        return json.dumps(fields, indent=1)

    def save(self) -> None:
        files.write_text(self.folder / "sweep.json", f"{self.to_json()}\n")
        files.write_text(self.folder / TABLE, f"{self.conclusion()}\n\n{self.table()}\n")
        picture = draw_charts(
            charts(self.sweep.axes, self.baseline, self.trials, self.best), CAPTION
        )
        with files.replacing(self.folder / PLOTS) as scratch:
            picture.save(scratch)


def outcome(trial: Trial) -> str:
    """Its score, or why it has none."""
    record = trial.record
    return f"{record.metrics['score']:.2%}" if record.outcome == "finished" else record.outcome


def _setting(config: Any, key: str) -> str:
    """The value at a dotted key. A whole group of settings has none to show."""
    for name in key.lstrip("+").split("."):
        config = config.get(name, {}) if isinstance(config, dict) else {}
    return "" if isinstance(config, dict) else str(config)
