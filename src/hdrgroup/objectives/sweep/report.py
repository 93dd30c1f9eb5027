"""A sweep's result: a ranked table, and the best trial against the baseline."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from hdrgroup import files
from hdrgroup.ids import TAIL
from hdrgroup.objectives.sweep.conclusion import Trials
from hdrgroup.objectives.sweep.driver import RECORD, Sweep, Trial
from hdrgroup.objectives.sweep.plots import CAPTION, charts
from hdrgroup.pages.picture import draw_charts

FORMAT_VERSION = 1
TABLE, PLOTS = "table.md", "plots.png"


@dataclass(frozen=True)
class SweepReport(Trials):
    sweep: Sweep

    def conclusion(self) -> list[str]:
        word, why = self.result
        return [f"Result against what ships: {word}. {why}", *self.details()]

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
            config = record.config | {"training": record.fit.training if record.fit else {}}
            values = [trial.point.get(key) or _setting(config, key) for key in keys]
            loss = f"{record.metrics['loss']:.4f}" if "loss" in record.metrics else ""
            rows.append([name, outcome(trial), misses, loss, *values])
        rows = [[cell.replace("|", r"\|").replace("<", r"\<") for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        rows.insert(1, ["-" * width for width in widths])
        return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)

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
            "sweep": self.name,
            "hypothesis": self.hypothesis,
            "result": self.result[0],
            "repeat": self.command(),
            "baseline": self.baseline.record.id,
            "best": self.best.record.id,
            "outcome": (verdict := self.verdict()).outcome,
            "comparisons": list(map(asdict, verdict.datasets)),
            "trials": trials,
        }
        return json.dumps(fields, indent=1)

    def save(self) -> None:
        conclusion, folder = self.conclusion(), self.sweep.folder
        files.write_text(folder / RECORD, f"{self.to_json()}\n")
        files.write_text(folder / TABLE, "\n\n".join([*conclusion, self.table()]) + "\n")
        drawn = charts(self.sweep.axes, self.baseline, self.trials, self.best)
        picture = draw_charts(drawn, [*conclusion, CAPTION])
        with files.replacing(folder / PLOTS) as scratch:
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
