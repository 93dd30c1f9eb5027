"""Runs the criteria that can be computed, in child processes, on a workspace's own code."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from hdrgroup.goals.session import Session
from hdrgroup.objectives.goal import load_goal
from hdrgroup.objectives.measure import Outcome, check_command
from hdrgroup.processes import HDRGROUP, Tick, within
from hdrgroup.processes.child import Finished, run


class _Measured(msgspec.Struct):
    criteria: list[Outcome]


def run_hdrgroup(session: Session, words: Sequence[str], workspace: Path) -> Finished:
    return run([*HDRGROUP, *words], workspace, session.environment(workspace), check_tick(session))


def run_check(session: Session, line: str, workspace: Path) -> Outcome:
    return check_command(line, workspace, session.environment(workspace), check_tick(session))


def measure(session: Session, workspace: Path, sealed: bool = False) -> list[Outcome]:
    """The objective's criteria. If the code is too broken to score, none is met."""
    objective = session.run.objective
    criteria = load_goal(objective).criteria if objective else ()
    if not (objective and criteria):
        return []
    words = ["objective", "status", objective.slug, "--measure", "--json"]
    words += ["--project", str(objective.root.absolute())]
    done = run_hdrgroup(session, words if sealed else [*words, "--keep-sealed"], workspace)
    try:
        report = done.output[done.output.rfind("\n{\n") + 1 :]  # the code may print as it loads
        return msgspec.json.decode(report, type=_Measured).criteria
    except msgspec.DecodeError:
        return [Outcome(str(each), note=done.complaint) for each in criteria]


def check_tick(session: Session) -> Tick:
    """No budget interrupts a check, so that the last turn is checked too. It has its own limit."""
    minutes = session.settings.check_minutes
    return within(minutes * 60, session.check_stop, f"it took more than check_minutes, {minutes:g}")
