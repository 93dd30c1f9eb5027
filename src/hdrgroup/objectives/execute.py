"""Carries out an experiment, and keeps its record true however it ends."""

import re
import resource
import time
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.evaluate import evaluate
from hdrgroup.executors import INLINE, Executor
from hdrgroup.fingerprints import content_hash
from hdrgroup.grouping.progress import SILENT, Watcher
from hdrgroup.objectives import reads
from hdrgroup.objectives.experiment import Experiment
from hdrgroup.objectives.fitting import WEIGHTS
from hdrgroup.objectives.provenance import save_changes
from hdrgroup.objectives.records import Record, folder_of, save_record, with_figures, with_weights
from hdrgroup.objectives.script import launch
from hdrgroup.objectives.workspace import Objective
from hdrgroup.redaction import redact

LONGEST_ERROR = 800


def answer_from(records: Iterable[Record], asked: Record) -> Record | None:
    """The latest finished run of an identical experiment, if all that it read is as it was.

    Another program may read anything, so it is never answered.
    """
    same = [each for each in records if each.key == asked.key and each.outcome == "finished"]
    fresh = (each for each in reversed(same) if not reads.changed(each.read) and _whole(each))
    return None if asked.solution else next(fresh, None)


def _whole(record: Record) -> bool:
    """Whether it still has the weights that it fitted, which git does not keep."""
    weights = Path(record.config["weights"])
    return not record.fit or (weights.is_file() and content_hash(weights) == record.weights)


def perform(
    objective: Objective,
    experiment: Experiment,
    record: Record,
    job: str,
    page: bool = True,
    watcher: Watcher = SILENT,
    executor: Executor = INLINE,
) -> Record:
    """Run it as this job. A failure is recorded and returned; an interruption, also raised."""
    commit, diff = save_changes(objective)
    record = begin(objective, replace(record, id=job, job=job, commit=commit, diff=diff))
    folder, clock = folder_of(objective, record.id), Clock()
    try:
        if experiment.script:
            started = time.time_ns()
            metrics, error = launch(experiment, folder)
            read = reads.read_by(folder, started)
            read = {name: read[name] for name in read if name not in record.files}
            record = confirm_code(replace(record, metrics=metrics, read=read))
            record = failed(record, error) if error else replace(record, outcome="finished")
        else:
            if experiment.fit:
                experiment.fit.make(experiment.settings, made := folder / WEIGHTS, executor, print)
                experiment, record = experiment.with_weights(made), with_weights(record, made)
            run = evaluate(experiment, folder, page, watcher, executor)
            record = with_figures(confirm_code(record), run)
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
    code = record.code_now(running=True)
    return record if code == record.code else replace(record, code=code, key=code)


def begin(objective: Objective, record: Record) -> Record:
    record = replace(record, started=datetime.now(UTC).isoformat(timespec="milliseconds"))
    save_record(objective, record)
    return record


def failed(record: Record, error: str) -> Record:
    return replace(record, outcome="failed", error=for_the_record(error))


def for_the_record(error: str) -> str:
    return " ".join(without_secrets(error).split())[:LONGEST_ERROR]


def without_secrets(text: str) -> str:
    """A record is for git, so its texts lose this machine's paths and secrets."""
    text = redact(text).replace(f"{Path.cwd()}/", "")
    return re.sub(r"(?<![\w.:/-])(/[^\s/'\"]+)+/", ".../", text)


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
