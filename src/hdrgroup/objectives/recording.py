"""Carries out an experiment, and keeps its record true however it ends."""

import re
import resource
import tempfile
import time
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluate import Counting, evaluate, uncounted
from hdrgroup.evaluation import runs
from hdrgroup.evaluation.results import Run
from hdrgroup.executors import INLINE, Executor
from hdrgroup.grouping import Watcher
from hdrgroup.objectives.experiment import Experiment
from hdrgroup.objectives.provenance import code_of, save_changes
from hdrgroup.objectives.records import Record, folder_of, save_record
from hdrgroup.objectives.redaction import redact
from hdrgroup.objectives.script import launch
from hdrgroup.objectives.workspace import Objective

LONGEST_ERROR = 500


def answer_from(records: Iterable[Record], asked: Record) -> Record | None:
    """The latest finished run of an identical experiment."""
    same = [each for each in records if each.key == asked.key and each.outcome == "finished"]
    return same[-1] if same else None


def conduct(
    objective: Objective,
    experiment: Experiment,
    record: Record,
    job: str,
    *,
    page: bool = True,
    watcher: Watcher | None = None,
    counting: Counting = uncounted,
    executor: Executor = INLINE,
) -> Record:
    """Run it as this job. A failure is recorded and returned; an interruption, also raised."""
    commit, diff = save_changes(objective)
    record = begin(objective, replace(record, id=job, job=job, commit=commit, diff=diff))
    folder, clock = folder_of(objective, record.id), Clock()
    try:
        if experiment.script:
            metrics, error = launch(experiment, folder)
            record = confirm_code(replace(record, metrics=metrics))
            record = failed(record, error) if error else replace(record, outcome="finished")
        else:
            run = _evaluate(experiment, folder, page, watcher, counting, executor)
            record = scored(objective, confirm_code(record), run)
    except KeyboardInterrupt:
        record = replace(record, outcome="interrupted")
        raise
    except Exception as error:
        record = failed(record, explain(error))
    finally:
        record = replace(record, **clock.read())
        save_record(objective, record)
    return record


def confirm_code(record: Record) -> Record:
    """If the code was edited while it ran, the record is stale at once, and answers nothing."""
    code = code_of(Path(record.script) if record.script else None).running()
    return record if code == record.code else replace(record, code=code, key=code)


def begin(objective: Objective, record: Record) -> Record:
    record = replace(record, started=datetime.now(UTC).isoformat(timespec="seconds"))
    save_record(objective, record)
    return record


def scored(objective: Objective, record: Record, run: Run) -> Record:
    """Save an evaluation under the record's id, and return the record with its figures."""
    runs.save_run(folder_of(objective, record.id), replace(run, id=record.id))
    metrics = {"score": run.score, "misses": sum(r.groups - r.matched for r in run.datasets)}
    if len(run.datasets) > 1:
        metrics |= {f"{result.name}.score": result.score for result in run.datasets}
    for split, figures in run.splits.items():
        metrics |= {f"{split}.{statistic}": value for statistic, value in figures.items()}
    return replace(record, outcome="finished", metrics=metrics, passed=run.passed)


def failed(record: Record, error: str) -> Record:
    return replace(record, outcome="failed", error=for_the_record(error))


def for_the_record(error: str) -> str:
    """A record is for git, so its error loses this machine's paths and secrets."""
    error = redact(error).replace(f"{Path.cwd()}/", "")
    error = re.sub(r"(?<![\w.:/-])(/[^\s/'\"]+)+/", ".../", error)
    return " ".join(error.split())[:LONGEST_ERROR]


def explain(error: Exception) -> str:
    """An error in one line. One that is no mistake of the user's also prints its traceback."""
    if isinstance(error, HdrGroupError | OSError):
        return str(error)
    traceback.print_exception(error)
    return f"{type(error).__name__}: {error}"


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@dataclass(frozen=True)
class Clock:
    wall: float = field(default_factory=time.monotonic)
    cpu: float = field(default_factory=_cpu_seconds)

    def read(self) -> dict[str, Any]:
        """The time since it was made, as fields of a record."""
        return {
            "seconds": round(time.monotonic() - self.wall, 2),
            "cpu_seconds": round(_cpu_seconds() - self.cpu, 2),
        }


def _evaluate(
    experiment: Experiment,
    folder: Path,
    page: bool,
    watcher: Watcher | None,
    counting: Counting,
    executor: Executor,
) -> Run:
    """The evaluator names its own run, so its files are moved into the record's folder."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        run = evaluate(
            experiment.settings,
            list(experiment.gates),
            experiment.gates,
            Path(scratch),
            whole_only=experiment.whole_only,
            page=page,
            watcher=watcher,
            counting=counting,
            executor=executor,
        )
        for path in Path(scratch, run.id).iterdir():
            if path.name == runs.PAGE:
                path.write_bytes(path.read_bytes().replace(run.id.encode(), folder.name.encode()))
            if path.name != runs.RECORD:
                path.rename(folder / path.name)
    return run
