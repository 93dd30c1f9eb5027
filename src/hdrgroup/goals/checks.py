"""Runs the criteria that can be computed, in child processes, on a workspace's own code."""

import sys
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from hdrgroup.agents.child import SHELL, Child
from hdrgroup.goals.session import Session
from hdrgroup.objectives.goal import Command, load_goal
from hdrgroup.objectives.measure import OUTPUT_BYTES, Outcome
from hdrgroup.objectives.redaction import redact

_KEPT_LINES = 100_000


@dataclass(frozen=True)
class Finished:
    status: int | None  # None if it ran out of time
    output: str  # its end
    complaint: str


class _Measured(msgspec.Struct):
    criteria: list[Outcome]


def run_child(session: Session, command: Sequence[str], workspace: Path) -> Finished:
    """No budget interrupts it, so that the last turn is checked too. It has `check_minutes`."""
    minutes = session.settings.check_minutes
    deadline = time.monotonic() + minutes * 60

    def tick() -> None:
        session.heed()
        if time.monotonic() > deadline:
            raise TimeoutError

    try:
        with Child(command, workspace, session.environment(workspace)) as child:
            child.send("", last=True)
            output = deque(child.lines(tick), _KEPT_LINES)
    except TimeoutError:
        return Finished(None, "", f"it took more than check_minutes, {minutes:g}")
    return Finished(child.status, "\n".join(output), child.complaint)


def run_check(session: Session, line: str, workspace: Path) -> Outcome:
    done, name = run_child(session, [*SHELL, f"exec 2>&1\n{line}"], workspace), str(Command(line))
    if done.status is None:
        return Outcome(name, note=done.complaint)
    note = redact(done.output[-10 * OUTPUT_BYTES :])[-OUTPUT_BYTES:].strip() if done.status else ""
    return Outcome(name, done.status == 0, done.status, note=note)


def measure(session: Session, workspace: Path, sealed: bool = False) -> list[Outcome]:
    """The objective's criteria. If the code is too broken to score, none is met."""
    objective = session.run.objective
    criteria = load_goal(objective).criteria if objective else ()
    if not (objective and criteria):
        return []
    command = [sys.executable, "-P", "-m", "hdrgroup", "objective", "status", objective.slug]
    command += ["--measure", "--json", "--project", str(objective.root.absolute())]
    done = run_child(session, command if sealed else [*command, "--keep-sealed"], workspace)
    try:
        report = done.output[done.output.rfind("\n{\n") + 1 :]  # the code may print as it loads
        return msgspec.json.decode(report, type=_Measured).criteria
    except msgspec.DecodeError:
        return [Outcome(str(each), note=done.complaint) for each in criteria]
