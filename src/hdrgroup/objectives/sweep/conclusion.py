"""What a sweep found, in a few lines: for its table, its plots and the objective's page."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hdrgroup import files
from hdrgroup.evaluation.judge import judge_runs
from hdrgroup.evaluation.outcomes import Judgement
from hdrgroup.ids import TAIL
from hdrgroup.objectives.records import Record, load_evaluation, rank
from hdrgroup.objectives.sweep.driver import Trial
from hdrgroup.objectives.sweep.space import overrides
from hdrgroup.objectives.workspace import Objective

RECORD = "sweep.json"
RANKED_BY = "score", "misses"


@dataclass(frozen=True)
class Trials:
    objective: Objective
    baseline: Trial
    trials: Sequence[Trial]  # in the order tried

    @property
    def ranked(self) -> list[Trial]:
        """The baseline too."""
        trials = {trial.record.id: trial for trial in (*self.trials, self.baseline)}
        return [trials[record.id] for record in rank(trial.record for trial in trials.values())]

    @property
    def best(self) -> Trial:
        """The baseline, unless a trial beat it."""
        level = self._level()
        return self.baseline if self.baseline in level else level[0]

    def verdict(self, trial: Trial | None = None) -> Judgement:
        """A finished trial, or else the best, against the baseline."""
        records = self.baseline.record, (trial or self.best).record
        return judge_runs(*(load_evaluation(self.objective, record) for record in records))

    def conclusion(self) -> list[str]:
        counts, best = Counter(trial.record.outcome for trial in self.trials), self.best
        lines = [f"Trials: {', '.join(f'{count} {name}' for name, count in counts.most_common())}."]
        if best is self.baseline:
            lines.append("Nothing beat the baseline.")
        else:
            lines += [f"The best is {_name(best)}.", *self._beside_baseline(best)]
        if ties := [trial for trial in self._level() if trial is not best]:
            lines.append(
                f"{len(ties)} {'trials tie' if ties[1:] else 'trial ties'} with it on score."
            )
            lowest = min([best, *ties], key=lambda each: each.record.metrics.get("loss", math.inf))
            if lowest is not best:
                lines.append(f"The lowest loss among them is that of {_name(lowest)}.")
                lines += self._beside_baseline(lowest)
        if fitted := sorted({folder for each in self.ranked for folder in each.record.fitted}):
            lines.append(f"Weights were fitted on {', '.join(fitted)}, which flatters them.")
        return lines

    def _beside_baseline(self, trial: Trial) -> list[str]:
        return [f"Beside the baseline it is {self.verdict(trial)}."]

    def _level(self) -> list[Trial]:
        """The first in rank, and all that equal it."""
        ranked = self.ranked
        figures = [[trial.record.metrics.get(name) for name in RANKED_BY] for trial in ranked]
        return [trial for trial, own in zip(ranked, figures, strict=True) if own == figures[0]]


@dataclass(frozen=True)
class _SavedTrial:
    run: str
    point: dict[str, str]


@dataclass(frozen=True)
class _SavedSweep:
    baseline: str
    trials: list[_SavedTrial]


def saved_sweeps(objective: Objective, records: Mapping[str, Record]) -> dict[str, Trials]:
    """By name: those that ran to their end, and whose baseline is still on record."""
    found = {}
    for path in sorted(objective.artifacts.glob(f"sweeps/*/{RECORD}")):
        saved = files.load(path, _SavedSweep, "delete it, and sweep again")
        trials = [Trial(t.point, records[t.run], True) for t in saved.trials if t.run in records]
        if trials and saved.baseline in records:
            baseline = Trial({}, records[saved.baseline], True)
            found[path.parent.name] = Trials(objective, baseline, trials)
    return found


def _name(trial: Trial) -> str:
    return f"{trial.record.id[-TAIL:]}, with {' '.join(overrides(trial.point))}"
