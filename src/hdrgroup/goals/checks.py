"""Runs the criteria that can be computed, in child processes, on a workspace's own code."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import msgspec

from hdrgroup.goals.session import Session
from hdrgroup.objectives.goal import Goal
from hdrgroup.objectives.measure import Outcome, check_command
from hdrgroup.processes import HDRGROUP, Tick, within
from hdrgroup.processes.child import Finished, run

RESULT_BYTES = 2**22
_CHILD = "hdrgroup.goals.measuring"


def run_hdrgroup(session: Session, words: Sequence[str], workspace: Path) -> Finished:
    return run([*HDRGROUP, *words], workspace, session.environment(workspace), check_tick(session))


def run_check(session: Session, line: str, workspace: Path) -> Outcome:
    return check_command(line, workspace, session.environment(workspace), check_tick(session))


def measure(session: Session, goal: Goal, sealed: bool) -> list[Outcome]:
    """The sealed scores, or else the others and the metrics. Code too broken to run meets none."""
    objective, workspace = session.run.objective, session.run.workspace
    wanted = [str(each) for each in goal.scores if each.sealed == sealed]
    wanted += [] if sealed else map(str, goal.metrics)
    if not (objective and wanted):
        return []
    with session.with_room(lambda: tempfile.TemporaryFile(dir=session.run.state_dir)) as results:
        words = objective.slug, str(objective.root.absolute()), "sealed" if sealed else "open"
        command = [sys.executable, "-P", "-m", _CHILD, str(results.fileno()), *words]
        environment = session.environment(workspace)
        done = run(command, workspace, environment, check_tick(session), [results.fileno()])
        results.seek(0)
        try:
            found = msgspec.json.decode(results.read(RESULT_BYTES), type=list[Outcome])
        except msgspec.DecodeError:
            return [Outcome(name, note=done.complaint) for name in wanted]
    if sorted(each.criterion for each in found) != sorted(wanted):
        return [Outcome(name, note="its results name other criteria") for name in wanted]
    return found


def check_tick(session: Session) -> Tick:
    """No budget interrupts a check, so that the last turn is checked too. It has its own limit."""
    minutes = session.settings.check_minutes
    return within(minutes * 60, session.check_stop, f"it took more than check_minutes, {minutes:g}")
