"""The record of an objective's experiments: saved, read, ranked and checked for staleness.

Each experiment has a folder of its own, so writers never meet, and git merges records cleanly.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from hdrgroup import files
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.results import Run
from hdrgroup.evaluation.runs import load_run
from hdrgroup.fingerprints import content_hash
from hdrgroup.objectives import provenance
from hdrgroup.objectives.jobs import is_live
from hdrgroup.objectives.workspace import Objective

FORMAT_VERSION = 1
RECORD = "experiment.json"

Outcome = Literal["running", "finished", "failed", "interrupted", "died", "pruned"]


@dataclass(frozen=True, kw_only=True)
class Record:
    """These fields are the keys of `experiment.json`. Paths start at the project's root."""

    version: int = FORMAT_VERSION
    id: str = ""  # sorts by time
    hypothesis: str
    outcome: Outcome = "running"
    error: str | None = None
    verdict: Literal["kept", "rejected"] | None = None
    why: str | None = None
    metrics: dict[str, float] = field(default_factory=dict)  # an evaluation always has `score`
    passed: bool | None = None  # None if no gate was checked
    started: str = ""  # UTC, in ISO 8601
    seconds: float | None = None
    cpu_seconds: float | None = None
    script: str | None = None  # None for an evaluation, which has a `run.json` beside its record
    arguments: tuple[str, ...] = ()  # as typed: data sets, overrides and a script's own words
    sweep: str | None = None  # the sweep that it is a trial of
    job: str = ""  # the job that ran it
    device: str  # "cpu", "metal" or "cuda"
    commit: str | None = None
    diff: str | None = None  # a patch on that commit, as a path within `artifacts/`
    code: str  # this field and the next three hold fingerprints
    weights: str
    data: dict[str, str]  # by folder
    files: dict[str, str] = field(default_factory=dict)  # a script, its helpers and its inputs
    key: str = ""  # equal for identical experiments
    config: dict[str, Any]


def folder_of(objective: Objective, run_id: str) -> Path:
    return objective.artifacts / "runs" / run_id


def save_record(objective: Objective, record: Record) -> None:
    text = json.dumps(asdict(record), indent=1) + "\n"
    files.write_text(folder_of(objective, record.id) / RECORD, text)


def load_records(objective: Objective) -> list[Record]:
    """Every experiment, oldest first. One whose process was killed has the outcome `died`."""
    return [_load(objective, path) for path in sorted(objective.artifacts.glob(f"runs/*/{RECORD}"))]


def load_evaluation(objective: Objective, record: Record) -> Run:
    """All that the evaluator found in a finished evaluation."""
    return load_run(folder_of(objective, record.id))


def find_record(objective: Objective, name: str) -> Record:
    """By its id, the end of its id, or `last`."""
    records = load_records(objective)
    found = records[-1:] if name == "last" else [r for r in records if r.id.endswith(name)]
    if len(found) != 1:
        raise HdrGroupError(
            f"{name!r} names {len(found) or 'no'} runs of {objective.slug}: "
            f"take an id from `hdrgroup runs {objective.slug}`"
        )
    return found[0]


def staleness(objective: Objective, records: Iterable[Record]) -> dict[str, tuple[str, ...]]:
    """For each id, what has changed since: code, weights, or a path. Empty if it is fresh."""
    code = cache(lambda script: provenance.code_of(script and objective.root / script).on_disk())

    @cache
    def now(measure: Callable[[Path], str], path: Path) -> str | None:
        try:
            return measure(path)
        except (HdrGroupError, OSError):  # gone, which is a change too
            return None

    def changes(record: Record) -> tuple[str, ...]:
        root = objective.root
        weights = provenance.weights_file(record.config["weights"], root)
        same = {
            "code": record.code == code(record.script),
            "weights": record.weights == now(content_hash, weights),
        }
        for paths, of in ((record.files, content_hash), (record.data, provenance.data_fingerprint)):
            same |= {path: then == now(of, root / path) for path, then in paths.items()}
        return tuple(name for name in same if not same[name])

    return {record.id: changes(record) for record in records}


def rank(
    records: Iterable[Record],
    stale: Mapping[str, Sequence[str]] | None = None,
    by: str = "score",
    lowest: bool = False,
) -> list[Record]:
    """Best first: finished before not, fresh before stale, by the metric, then the newest."""

    def order(record: Record) -> tuple[bool, bool, bool, float]:
        value = record.metrics.get(by, 0) * (1 if lowest else -1)
        is_stale = bool(stale and stale[record.id])
        return record.outcome != "finished", by not in record.metrics, is_stale, value

    return sorted(sorted(records, key=lambda record: record.id, reverse=True), key=order)


def _load(objective: Objective, path: Path) -> Record:
    record = _read(path)
    if record.outcome != "running" or is_live(objective, record.job):
        return record
    record = _read(path)  # it may have ended a moment ago
    return replace(record, outcome="died") if record.outcome == "running" else record


def _read(path: Path) -> Record:
    try:
        return msgspec.convert(files.read_versioned(path, FORMAT_VERSION), Record)
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise HdrGroupError(f"{path} is damaged ({error}): restore it, or delete it") from error
