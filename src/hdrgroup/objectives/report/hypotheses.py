"""Gathers an objective's experiments, from its record and from its rounds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from hdrgroup.evaluation.runs import PAGE
from hdrgroup.objectives.records import Record, folder_of, load_records
from hdrgroup.objectives.report.efforts import Effort
from hdrgroup.objectives.workspace import Objective
from hdrgroup.redaction import redact

DIFF_CHARACTERS = 20_000
_BINARY = re.compile(r"(?ms)^GIT binary patch\n.*?(?=^diff --git |\Z)")


@dataclass(frozen=True)
class Tried:
    record: Record
    home: Objective  # whose `artifacts/` hold it
    time: datetime
    effort: Effort | None  # the goal run that made it, or during which it was made

    @property
    def outcome(self) -> str:
        """How it ended comes before any verdict: a run that crashed is never shown as a win."""
        record = self.record
        return record.outcome if record.outcome != "finished" else record.standing or "no verdict"

    @property
    def page(self) -> Path | None:
        path = folder_of(self.home, self.record.id) / PAGE
        return path if path.exists() else None

    @property
    def diff(self) -> tuple[list[str], bool]:
        """Its lines, and whether there are more."""
        path = self.home.artifacts / (self.record.diff or "")
        if not (path.is_file() and path.resolve().is_relative_to(self.home.artifacts.resolve())):
            return [], False
        text = _BINARY.sub("Binary files differ\n", path.read_text("utf-8", "replace"))
        return redact(text[:DIFF_CHARACTERS]).splitlines(), len(text) > DIFF_CHARACTERS


def gather(objective: Objective, efforts: Sequence[Effort]) -> list[Tried]:
    """Oldest first. Once a round's branch is merged, its records count as the objective's."""
    homes = [objective, *(effort.archive for effort in efforts)]
    found: dict[str, Tried] = {}
    for home in homes:
        for record in load_records(home):
            time, merged = datetime.fromisoformat(record.started), found.get(record.id)
            effort = next((each for each in efforts if _made(each, record, time)), None)
            found[record.id] = Tried(merged.record if merged else record, home, time, effort)
    return [found[name] for name in sorted(found)]


def _made(effort: Effort, record: Record, time: datetime) -> bool:
    first, last = effort.span
    if effort.rounds:
        return record.id in effort.rounds
    return first <= time <= last
