"""What a sweep found, in a few lines: for its table, its plots and the objective's page."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from hdrgroup import files
from hdrgroup.config import is_override
from hdrgroup.evaluation.judge import judge_runs
from hdrgroup.evaluation.outcomes import Judgement
from hdrgroup.ids import TAIL
from hdrgroup.objectives.records import Record, load_evaluation, rank
from hdrgroup.objectives.repeat import repeat_command
from hdrgroup.objectives.sweep.driver import RECORD, Trial
from hdrgroup.objectives.wins import ShippedRuns

RANKED_BY = "score", "misses"


@dataclass(frozen=True)
class Trials:
    name: str
    hypothesis: str
    baseline: Trial
    trials: Sequence[Trial]  # in the order tried
    ended: bool
    shipped: ShippedRuns

    @cached_property
    def ranked(self) -> list[Trial]:
        """The baseline too."""
        trials = {trial.record.id: trial for trial in (*self.trials, self.baseline)}
        return [trials[record.id] for record in rank(trial.record for trial in trials.values())]

    @property
    def best(self) -> Trial:
        """The baseline, unless a trial beat it."""
        return self.baseline if self.baseline in self._level else self._level[0]

    @property
    def challenger(self) -> Record | None:
        """The best finished run that is not what the sweep started from, if that ships."""
        if self.baseline.record not in self.shipped.records:
            return self.best.record
        others = (trial.record for trial in self.ranked if trial is not self.baseline)
        return next((record for record in others if record.outcome == "finished"), None)

    @cached_property
    def result(self) -> tuple[str, str]:
        """Against what ships: a word, and the sentences that bear it out."""
        if record := self.challenger:
            word, why = self.shipped.result(record)
            word = "tied" if word == "ships" else word
            return word, f"Its best try{' so far' * (not self.ended)} is {_name(record)}. {why}"
        if any(trial.record.outcome == "pruned" for trial in self.trials):
            return "lost", "No trial finished. Some were pruned, as worse than what ships."
        return "no result", "No trial with other settings than those that ship has finished."

    def verdict(self) -> Judgement:
        """The best against the baseline."""
        records = self.baseline.record, self.best.record
        return judge_runs(*(load_evaluation(self.shipped.objective, each) for each in records))

    def details(self) -> list[str]:
        counts, best = Counter(trial.record.outcome for trial in self.trials), self.best
        lines = [f"Trials: {', '.join(f'{n} {name}' for name, n in counts.most_common()) or 0}."]
        if best is self.baseline:
            lines.append("Nothing beat the baseline.")
        elif self.baseline.record not in self.shipped.records:
            lines.append(f"The baseline does not ship. Beside it, the best is {self.verdict()}.")
        if ties := [trial for trial in self._level if trial is not best]:
            lines.append(f"{len(ties)} {'trials tie' if ties[1:] else 'trial ties'} with the best.")
            tries = [t for t in (best, *ties) if t.record not in self.shipped.records] or ties
            lowest = min(tries, key=lambda each: each.record.metrics.get("loss", math.inf))
            if lowest.record is not self.challenger:
                lines.append(f"The lowest loss among them is that of {_name(lowest.record)}.")
        if fitted := sorted({folder for each in self.ranked for folder in each.record.fitted}):
            lines.append(f"Weights were fitted on {', '.join(fitted)}, which flatters them.")
        return lines

    def command(self) -> str:
        record = self.challenger
        return repeat_command(self.shipped.objective.slug, record) if record else ""

    @cached_property
    def _level(self) -> list[Trial]:
        """The first in rank, and all that equal it."""
        figures = [[trial.record.metrics.get(name) for name in RANKED_BY] for trial in self.ranked]
        return [trial for trial, own in zip(self.ranked, figures, strict=True) if own == figures[0]]


@dataclass(frozen=True)
class _SavedTrial:
    run: str
    point: dict[str, str]


@dataclass(frozen=True)
class _SavedSweep:
    baseline: str
    trials: list[_SavedTrial]  # none until it has ended
    hypothesis: str = ""  # older releases kept it only in the trials


def saved_sweeps(records: Sequence[Record], shipped: ShippedRuns) -> list[Trials]:
    """Newest first: those whose baseline is still on record."""
    found, known = [], {record.id: record for record in records}
    for path in shipped.objective.artifacts.glob(f"sweeps/*/{RECORD}"):
        name, saved = path.parent.name, files.load(path, _SavedSweep, "delete it, and sweep again")
        if not (start := known.get(saved.baseline)):
            continue
        trials = [Trial(t.point, known[t.run], True) for t in saved.trials if t.run in known]
        # Its own trials may be more, if it was cut short or searched again from another seed.
        listed = {start.id, *(trial.run for trial in saved.trials)}
        own = [record for record in records if record.sweep == name]
        trials += [Trial(_point(each, start), each, True) for each in own if each.id not in listed]
        hypothesis = saved.hypothesis or (own[-1].hypothesis if own else f"Sweep {name}")
        baseline = Trial({}, start, True)
        found.append(Trials(name, hypothesis, baseline, trials, bool(saved.trials), shipped))
    return sorted(found, key=lambda each: max(t.record.id for t in each.ranked), reverse=True)


def _point(record: Record, baseline: Record) -> dict[str, str]:
    words = (w for w in record.arguments if is_override(w) and w not in baseline.arguments)
    return dict(word.partition("=")[::2] for word in words)


def _name(record: Record) -> str:
    words = [*filter(is_override, record.arguments), *([str(record.fit)] if record.fit else [])]
    return f"{record.id[-TAIL:]}, with {' '.join(words) or 'no overrides'}"
