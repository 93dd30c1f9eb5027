"""Runs a sweep: a baseline, then each point that the record cannot answer."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from pathlib import Path

from hdrgroup import files
from hdrgroup.config import compose, is_override
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.evaluate import EvalSettings, evaluate
from hdrgroup.evaluation.results import Result
from hdrgroup.evaluation.runs import PAGE, save_run
from hdrgroup.evaluation.runs import RECORD as RUN_RECORD
from hdrgroup.executors.local import DeadlyJobError
from hdrgroup.fingerprints import digest
from hdrgroup.grouping.progress import SILENT, Watcher
from hdrgroup.ids import new_id
from hdrgroup.objectives.execute import answer_from, begin, confirm_code, failed
from hdrgroup.objectives.experiment import describe, plan, refuse_training
from hdrgroup.objectives.fitting import WEIGHTS, Fit, take_training
from hdrgroup.objectives.provenance import save_changes
from hdrgroup.objectives.records import (
    Record,
    folder_of,
    load_evaluation,
    load_records,
    rank,
    save_record,
    with_figures,
    with_weights,
)
from hdrgroup.objectives.sweep.samplers import Sampler
from hdrgroup.objectives.sweep.space import Axis, Point, overrides
from hdrgroup.objectives.sweep.trial import TrialResult, run_trial
from hdrgroup.objectives.wins import ShippedRuns
from hdrgroup.objectives.workspace import Objective

RECORD = "sweep.json"
MOST_DEATHS = 2  # a trial that was running at this many deaths of the sweep is taken for the cause


@dataclass(frozen=True)
class Trial:
    point: Point  # empty for the baseline
    record: Record
    reused: bool  # whether the record already had it


class Sweep:
    """Only this process writes records: the executor's jobs return their figures."""

    def __init__(
        self,
        objective: Objective,
        fixed: Sequence[str],
        axes: Sequence[Axis],
        hypothesis: str,
        watcher: Watcher = SILENT,
        fit: Fit | None = None,
    ) -> None:
        self.objective, self.axes, self._fit = objective, axes, fit
        shared = [word for word in fixed if is_override(word)]
        first = {axis.key: axis.values[0] if axis.values else str(axis.ends[0]) for axis in axes}
        if not fit:
            refuse_training([*shared, *overrides(first)])
        _, others = take_training([*shared, *overrides(first)])
        compose("eval", EvalSettings(), others)  # a misspelt key would fail every trial
        baseline = plan(objective, fixed, whole_only=True, watcher=watcher, fit=fit)
        if baseline.script:
            raise HdrGroupError("a sweep makes evaluations: start a script with `hdrgroup run`")
        unused = baseline.fit.unused(baseline.settings, [*first]) if baseline.fit else []
        if len(unused) == len(axes):
            raise HdrGroupError(f"every trial would be the same, as {unused[0]}")
        self._words = [*map(str, baseline.gates), *shared]
        asked = describe(baseline, hypothesis)
        spelt = [replace(axis, values=tuple(sorted(axis.values))) for axis in axes]
        self.name = digest(asked.key, spelt)[:8]
        self.folder = objective.artifacts / "sweeps" / self.name
        self._like = replace(asked, sweep=self.name)

    def run(
        self, job: str, sampler: Sampler, executor: Executor, *, width: int = 1, prune: bool = True
    ) -> Iterator[Trial]:
        """The baseline, then each trial. `width` of them go to the executor at a time."""
        commit, diff = save_changes(self.objective)
        self._like = replace(self._like, job=job, commit=commit, diff=diff)
        self._records = {record.id: record for record in load_records(self.objective)}
        try:
            yield from self._trials(sampler, executor, width, prune)
        except (KeyboardInterrupt, HdrGroupError):  # no fault of the trials under way
            for record in list(self._records.values()):
                if (record.job, record.outcome) == (job, "running"):
                    self._save(replace(record, outcome="interrupted"))
            raise

    def draw_page(self, record: Record) -> Path:
        """The page of misses, which no trial draws. What is on record stays as it is."""
        folder = folder_of(self.objective, record.id)
        if not (folder / PAGE).exists():
            experiment = plan(self.objective, record.arguments, whole_only=True, fit=self._fit)
            experiment = experiment.with_weights(folder / WEIGHTS) if record.fit else experiment
            with tempfile.TemporaryDirectory() as scratch:
                evaluate(experiment, made := Path(scratch, record.id))
                recorded = shutil.ignore_patterns(RUN_RECORD)
                shutil.copytree(made, folder, ignore=recorded, dirs_exist_ok=True)
        return folder / PAGE

    def _score_what_ships(self, baseline: Record, executor: Executor) -> None:
        """A baseline with fixed settings, or with a fit, is not what ships."""
        if ShippedRuns(self.objective, [*self._records.values()]).rival(baseline):
            return
        device = [word for word in self._words if word.startswith("device=")]
        experiment = plan(self.objective, [*baseline.data, *device], whole_only=True)
        asked, like = describe(experiment, "What ships, for a sweep to be set against"), self._like
        record = replace(asked, id=like.job, job=like.job, commit=like.commit, diff=like.diff)
        record = self._records[record.id] = begin(self.objective, record)
        job = executor.submit(run_trial, Path.cwd(), experiment, record, None)
        self._finish(Trial({}, record, reused=False), job)

    def _trials(
        self, sampler: Sampler, executor: Executor, width: int, prune: bool
    ) -> Iterator[Trial]:
        baseline = self._finish(*self._start({}, executor, None))
        if baseline.record.outcome != "finished":
            raise HdrGroupError(f"the sweep's baseline failed: {baseline.record.error}")
        self._score_what_ships(baseline.record, executor)
        if not (self.folder / RECORD).exists():  # for the objective's page, should the sweep die
            begun = {"hypothesis": self._like.hypothesis, "baseline": baseline.record.id}
            files.save(self.folder / RECORD, begun | {"trials": []})
        yield baseline
        best = baseline.record
        for done in range(0, sampler.trials, width):
            results = load_evaluation(self.objective, best).datasets
            weakest = min(results, key=lambda result: result.score) if prune else None
            points = [sampler.ask() for _ in range(min(width, sampler.trials - done))]
            for started in [self._start(point, executor, weakest) for point in points]:
                trial = self._finish(*started)
                sampler.tell(trial.record)
                best = rank([best, trial.record])[0]
                yield trial

    def _start(
        self, point: Point, executor: Executor, best: Result | None
    ) -> tuple[Trial, Future[TrialResult] | None]:
        words = (*self._words, *overrides(point))
        record, refusal = replace(self._like, arguments=words, key=""), None
        try:
            experiment = plan(self.objective, words, whole_only=True, fit=self._fit)
            asked = describe(experiment, record.hypothesis, self._like)
            record = replace(
                asked, sweep=self.name, job=record.job, commit=record.commit, diff=record.diff
            )
        except HdrGroupError as error:
            refusal = str(error)

        tries = [r for r in self._records.values() if (r.sweep, r.arguments) == (self.name, words)]
        deaths = [each for each in tries if each.outcome == "died"]
        dropped = [each for each in tries if each.outcome == "pruned" and best]
        settled = dropped or (deaths if point and len(deaths) >= MOST_DEATHS else [])
        if known := answer_from(self._records.values(), record) or next(iter(settled), None):
            return Trial(point, known, reused=True), None

        again = [r.id for r in tries if r.outcome in ("failed", "interrupted") and not r.verdict]
        record = replace(record, id=again[-1] if again else new_id())
        record = self._records[record.id] = begin(self.objective, record)
        if refusal:
            return Trial(point, self._save(failed(record, refusal)), reused=False), None
        job = executor.submit(run_trial, Path.cwd(), experiment, record, best)
        return Trial(point, record, reused=False), job

    def _finish(self, trial: Trial, job: Future[TrialResult] | None) -> Trial:
        if job is None:
            return trial
        try:
            ending = job.result()
        except DeadlyJobError as error:
            ending = TrialResult({}, error=str(error))
        record = replace(trial.record, **ending.times)
        folder = folder_of(self.objective, record.id)
        for name, content in ending.made.items():
            files.write_bytes(folder / name, content)
        if WEIGHTS in ending.made:
            record = with_weights(record, folder / WEIGHTS)
        if ending.run:
            config = ending.run.config | {"weights": record.config["weights"]}
            save_run(folder, replace(ending.run, id=record.id, config=config))
            record = with_figures(confirm_code(record), ending.run)
        elif ending.screened is not None:
            record = replace(record, outcome="pruned", metrics={"screened": ending.screened})
        else:
            record = failed(record, ending.error)
        return replace(trial, record=self._save(record))

    def _save(self, record: Record) -> Record:
        save_record(self.objective, record)
        self._records[record.id] = record
        return record
