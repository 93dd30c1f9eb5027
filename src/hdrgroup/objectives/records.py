"""The record of an objective's experiments: saved, read and ranked.

Each experiment has a folder of its own, so writers never meet, and git merges records cleanly.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from hdrgroup import files
from hdrgroup.config import is_override
from hdrgroup.evaluation.curves import Curves, load_curves
from hdrgroup.evaluation.judge import merit
from hdrgroup.evaluation.results import Run
from hdrgroup.evaluation.runs import RECORD as RUN_RECORD
from hdrgroup.evaluation.runs import load_run
from hdrgroup.fingerprints import content_hash, digest
from hdrgroup.ids import new_id, pick
from hdrgroup.objectives import provenance
from hdrgroup.objectives.jobs import is_live
from hdrgroup.objectives.workspace import Objective, all_objectives

FORMAT_VERSION = 2
RECORD = "experiment.json"
ANSWERED = "jobs/answered.txt"  # when a run was last answered from the record, as an id, and which

Outcome = Literal["running", "finished", "failed", "interrupted", "died", "pruned"]
Verdict = Literal["kept", "rejected", "inconclusive"]


@dataclass(frozen=True)
class FitRecord:
    """How a run fitted the weights that it scored."""

    data: dict[str, str]  # fingerprints of the training sets, by folder
    tuned: bool  # False for a fit from nothing
    start: str  # the `weights` setting before the fit. Parts that are not fitted come from there
    start_hash: str
    training: dict[str, Any]  # the settings

    def __str__(self) -> str:
        start = f"fine-tuned from {self.start or 'shipped'}" if self.tuned else "trained"
        return f"{start} on {', '.join(self.data)}"


@dataclass(frozen=True, kw_only=True)
class Record:
    """These fields are the keys of `experiment.json`. Paths start at the project's root."""

    version: int = 1  # 2 only where a reader of version 1 would misread it
    id: str = ""  # sorts by time
    hypothesis: str
    outcome: Outcome = "running"
    error: str | None = None
    verdict: Verdict | None = None
    why: str | None = None
    metrics: dict[str, float] = field(default_factory=dict)  # an evaluation always has `score`
    passed: bool | None = None  # None if no gate was checked
    fitted: tuple[str, ...] = ()  # the data sets whose photos its weights were fitted on
    started: str = ""  # UTC, in ISO 8601
    seconds: float | None = None
    cpu_seconds: float | None = None
    script: str | None = None  # None for an evaluation, which has a `run.json` beside its record
    solution: str | None = None  # a program that was scored in place of the pipeline
    sealed: bool = False  # whether the sealed parts were scored
    arguments: tuple[str, ...] = ()  # as typed: data sets, overrides and a script's own words
    sweep: str | None = None  # the sweep that it is a trial of
    job: str = ""  # the job that ran it
    device: str = ""  # "cpu", "metal" or "cuda"
    commit: str | None = None
    diff: str | None = None  # a patch on that commit, as a path within `artifacts/`
    code: str = ""  # this field and the next four hold fingerprints
    weights: str = ""
    data: dict[str, str] = field(default_factory=dict)  # by folder
    files: dict[str, str] = field(default_factory=dict)  # a script, its helpers and its inputs
    read: dict[str, str] = field(default_factory=dict)  # what else a script was seen to read
    key: str = ""  # equal for identical experiments
    config: dict[str, Any]
    fit: FitRecord | None = None  # once it has ended, `weights` here and in `config` are its own
    curves: Curves = field(default_factory=dict)  # of the fit that made its weights, in any run

    @property
    def standing(self) -> Verdict | None:
        """Its verdict. The first release's rounds wrote `rejected` for one within noise."""
        noise = all(part.startswith("within noise on") for part in (self.why or "").split("; "))
        return "inconclusive" if self.verdict == "rejected" and noise else self.verdict

    def code_now(self, root: Path = Path(), running: bool = False) -> str:
        """The fingerprint of its code. A script or a solution loads afresh, in its own process."""
        program = self.script or self.solution
        code = provenance.code_of(root / program if program else None, bool(self.script))
        if self.fit:
            code |= provenance.training_code()
        if self.script:
            return digest(code.on_disk(), provenance.project_source(root))
        return code.running() if running and not program else code.on_disk()


def folder_of(objective: Objective, run_id: str) -> Path:
    return objective.artifacts / "runs" / run_id


def save_record(objective: Objective, record: Record) -> None:
    unknown = record.verdict == "inconclusive"  # to a reader of version 1
    version = FORMAT_VERSION if record.solution or record.sealed or unknown else 1
    files.save(folder_of(objective, record.id) / RECORD, replace(record, version=version))


def load_records(objective: Objective) -> list[Record]:
    """Every experiment, oldest first. One whose process was killed has the outcome `died`."""
    paths = [
        path for name in (RECORD, RUN_RECORD) for path in objective.artifacts.glob(f"runs/*/{name}")
    ]
    return [_load(objective, folder) for folder in sorted({path.parent for path in paths})]


def with_figures(record: Record, run: Run) -> Record:
    metrics = {"score": run.score, "misses": sum(r.groups - r.matched for r in run.datasets)}
    if losses := [r.loss * r.groups for r in run.datasets if r.loss is not None]:
        metrics["loss"] = sum(losses) / sum(r.groups for r in run.datasets if r.loss is not None)
    if len(run.datasets) > 1:
        metrics |= {f"{result.name}.score": result.score for result in run.datasets}
    for split, figures in run.splits.items():
        metrics |= {f"{split}.{statistic}": value for statistic, value in figures.items()}
    fitted = tuple(result.folder for result in run.datasets if result.fitted)
    return replace(record, outcome="finished", metrics=metrics, passed=run.passed, fitted=fitted)


def with_weights(record: Record, weights: Path) -> Record:
    """With those that its fit made. From here on it is a run of `weights=FILE`, as any other."""
    config = record.config | {"weights": weights.as_posix()}
    return replace(
        record, config=config, weights=content_hash(weights), curves=load_curves(weights)
    )


def load_evaluation(objective: Objective, record: Record) -> Run:
    """All that the evaluator found in a finished evaluation."""
    return load_run(folder_of(objective, record.id))


def find_record(objective: Objective, name: str) -> Record:
    records = {record.id: record for record in load_records(objective)}
    name = _last([objective], records) if name == "last" else name
    return records[pick(name, records, "run", f"take an id from `hdrgroup runs {objective.slug}`")]


def find_evaluation(name: str) -> Run:
    """Given its folder, or its name among the finished evaluations of every objective."""
    if (Path(name) / RUN_RECORD).is_file():
        return load_run(Path(name))
    paths = [
        path for each in all_objectives() for path in each.artifacts.glob(f"runs/*/{RUN_RECORD}")
    ]
    folders, remedy = {path.parent.name: path.parent for path in paths}, "see `hdrgroup runs SLUG`"
    name = _last(all_objectives(), folders) if name == "last" else name
    return load_run(folders[pick(name, folders, "finished evaluation", remedy)])


def note_answer(objective: Objective, record: Record) -> None:
    """Make it `last`, or `promote SLUG last` would ship another run than was just asked for."""
    files.write_text(objective.artifacts / ANSWERED, f"{new_id()} {record.id}")


def _last(objectives: Iterable[Objective], ids: Collection[str]) -> str:
    notes = [
        path.read_text().split() for each in objectives for path in each.artifacts.glob(ANSWERED)
    ]
    asked = [[name, name] for name in ids] + [note for note in notes if note[-1] in ids]
    return max(asked, default=["last"])[-1]


def rank(
    records: Iterable[Record],
    stale: Mapping[str, Sequence[str]] | None = None,
    by: str = "score",
    lowest: bool = False,
) -> list[Record]:
    """Best first: finished before not, fresh before stale, then by the metric.

    The judge orders scores. A tie goes to fewer overrides, and then to the older run,
    so that equalling a baseline is no win.
    """

    def order(record: Record) -> tuple[float | str, ...]:
        sign, is_stale = -1 if lowest else 1, bool(stale and stale[record.id])
        figures: tuple[float, ...] = (-record.metrics.get(by, 0),)
        if by == "score":
            figures = merit(record.metrics, bool(record.fitted))
        standing = record.outcome != "finished", by not in record.metrics, is_stale
        overrides = sum(map(is_override, record.arguments))
        return *standing, *(sign * each for each in figures), overrides, record.id

    return sorted(records, key=order)


def _load(objective: Objective, folder: Path) -> Record:
    if not (folder / RECORD).exists():
        return _from_evaluation(load_run(folder))
    record = _read(folder)
    if record.outcome != "running" or is_live(objective, record.job):
        return record
    record = _read(folder)  # it may have ended a moment ago
    return replace(record, outcome="died") if record.outcome == "running" else record


def _read(folder: Path) -> Record:
    return files.load(folder / RECORD, Record, "restore it, or delete it", FORMAT_VERSION)


def _from_evaluation(run: Run) -> Record:
    """The first release's `eval` saved only `run.json`, which does not say what code ran."""
    record = Record(
        id=run.id,
        hypothesis="An evaluation",
        started=run.started,
        seconds=run.seconds,
        solution=None if run.grouper == "hdrgroup" else run.grouper,
        sealed=run.sealed,
        commit=run.commit,
        weights=run.grouper_hash,
        data={result.folder: result.fingerprint for result in run.datasets},
        config=run.config,
    )
    return with_figures(record, run)
