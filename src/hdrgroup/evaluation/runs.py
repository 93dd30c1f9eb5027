"""A run's folder: where it lies, and how it is saved, found and read."""

import csv
import io
import json
import uuid
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import msgspec

from hdrgroup import files
from hdrgroup.datasets.predictions import COLUMNS
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.assess import Assessment
from hdrgroup.evaluation.results import Run

FORMAT_VERSION = 1
OBJECTIVES = Path("objectives")
RUNS = "artifacts/runs"
RECORD = "run.json"
PAGE = "report.html"


def new_id(started: datetime) -> str:
    """Ids sort by time, to the millisecond, and differ between runs that start together."""
    return f"{started:%Y%m%d-%H%M%S-%f}"[:-3] + f"-{uuid.uuid4().hex[:6]}"


def to_json(run: Run) -> str:
    return json.dumps(asdict(run), indent=1)


def save_run(folder: Path, run: Run) -> None:
    """Call this last: a folder without its record is a run that did not finish."""
    files.write_text(folder / RECORD, to_json(run) + "\n")


def save_answers(folder: Path, assessments: Sequence[Assessment]) -> None:
    """Write each data set's predictions, and every miss."""
    for found in assessments:
        confidence = found.answer.confidence
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow([*COLUMNS, "confidence"])
        writer.writerows(
            [found.paths[row].name, number, f"{confidence[number]:.6f}" if confidence else ""]
            for number, rows in enumerate(found.answer.groups)
            for row in rows
        )
        files.write_text(folder / "predictions" / f"{found.result.name}.csv", text.getvalue())
    misses = {found.result.name: list(map(asdict, found.misses)) for found in assessments}
    record = {"version": FORMAT_VERSION, "datasets": misses}
    files.write_text(folder / "misses.json", json.dumps(record, indent=1) + "\n")


def find_run(name: str) -> Path:
    """The folder of a run, given that folder or the run's id."""
    if (Path(name) / RECORD).is_file():
        return Path(name)
    for runs in sorted(OBJECTIVES.glob(f"*/{RUNS}")):
        if (runs / name / RECORD).is_file():
            return runs / name
    raise HdrGroupError(
        f"there is no finished run {name}: give a folder that holds {RECORD}, "
        f"or an id from {OBJECTIVES}/*/{RUNS}/"
    )


def load_run(folder: Path) -> Run:
    path = folder / RECORD
    try:
        return msgspec.convert(files.read_versioned(path, FORMAT_VERSION), Run)
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise HdrGroupError(f"{path} is damaged ({error}): restore it, or run again") from error
