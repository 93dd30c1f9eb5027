"""Puts back what changes while an agent is at work. Any other change is never undone."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from hdrgroup.errors import HdrGroupError
from hdrgroup.goals.events import Restored
from hdrgroup.goals.protected import faults
from hdrgroup.goals.protected.defaults import choose_alike
from hdrgroup.goals.session import GoalSession

log = logging.getLogger(__name__)


@contextmanager
def agent_at_work(session: GoalSession) -> Iterator[None]:
    """However the agent's work ends. Where several overlap, the last to end puts back."""
    with session.lock:
        if not session.at_work:
            require_unchanged(session)
        session.at_work += 1
    try:
        yield
    finally:
        with session.lock:
            session.at_work -= 1
            if not session.at_work:
                put_back(session, changes(session))


@contextmanager
def checks_at_work(session: GoalSession) -> Iterator[None]:
    """What they write among the tests is their output. Any other change voids their results."""
    pins, workspace = session.spec.pins, session.run.workspace
    require_unchanged(session)
    before = pins.stamps(workspace)
    try:
        yield
    finally:
        if written := sorted({name for name, _ in before ^ pins.stamps(workspace)}):
            log.warning("no longer protected, as the checks write them: %s", ", ".join(written))
            pins.outputs.extend(written)
            session.with_room(lambda: session.run.save_spec(session.spec))
    if not session.state.turns:  # no agent's code has run
        accept(session, changes(session))
    require_unchanged(session)


def settle(session: GoalSession, accepting: bool, undone: Sequence[str]) -> tuple[str, ...]:
    """Do as the user says with what has changed since the run stopped. Returns what is accepted."""
    found = changes(session)
    if unknown := set(undone) - found.keys():
        raise HdrGroupError(f"cannot put back {min(unknown)}: it is no changed, protected file")
    put_back(session, {name: found.pop(name) for name in set(undone)}, asked=True)
    accept(session, found if accepting else {})
    require_unchanged(session)
    return faults(found)


def changes(session: GoalSession) -> dict[str, str]:
    pins, run = session.spec.pins, session.run
    found = pins.changes(run.workspace)
    for name in found.keys() & pins.tests:
        if choose_alike(name, run.originals.copy(name), run.workspace / name):
            accept(session, {name: found.pop(name)})
    return found


def require_unchanged(session: GoalSession) -> None:
    if found := changes(session):
        raise HdrGroupError(
            f"protected files differ, and are left as they are: {', '.join(faults(found))}. "
            "Go on with `hdrgroup goal resume --accept`, or undo one with `--put-back PATH`"
        )


def accept(session: GoalSession, found: Mapping[str, str]) -> None:
    """From now on they are protected as they stand."""
    if found:
        session.with_room(lambda: session.run.originals.keep(found))
        session.spec.pins.renew(session.run.workspace, found)
        session.with_room(lambda: session.run.save_spec(session.spec))


def put_back(session: GoalSession, found: Mapping[str, str], asked: bool = False) -> None:
    """What cannot be put back stays changed, and stops the run."""
    pins, originals, state = session.spec.pins, session.run.originals, session.state
    if undone := {name: how for name, how in found.items() if originals.can_undo(pins, name, how)}:
        folder = session.run.edits(len(state.restored) + 1)
        diff = session.with_room(lambda: originals.set_aside(undone, folder))
        session.record(Restored(state.turns, faults(undone), diff, str(folder), asked))
        with suppress(OSError):
            session.with_room(lambda: originals.restore(undone))
