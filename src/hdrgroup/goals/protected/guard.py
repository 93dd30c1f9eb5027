"""Undoes an edit to a protected file, and decides whether the run may go on."""

from contextlib import suppress
from dataclasses import dataclass

from hdrgroup.goals.events import Restored
from hdrgroup.goals.session import Session


@dataclass(frozen=True)
class Breach:
    faults: tuple[str, ...]  # each file, and what was done to it
    fatal: str  # why the run cannot go on, if it cannot

    def __str__(self) -> str:
        more = f" (and {len(self.faults) - 3} more)" if self.faults[3:] else ""
        return f"{', '.join(self.faults[:3])}{more}"


def guard(session: Session) -> Breach | None:
    """Afterwards the protected files are as they were at the start, unless it is fatal."""
    run, pins, state = session.run, session.spec.pins, session.state
    if not (changes := pins.changes(run.workspace)):
        return None
    originals, faults = run.originals, {name: f"{name} was {how}" for name, how in changes.items()}
    undone = {name: how for name, how in changes.items() if originals.can_undo(pins, name, how)}
    if undone:
        folder = run.state_dir / "edits" / str(state.restorations + 1)
        diff = session.with_room(lambda: originals.set_aside(undone, folder))
        session.record(
            Restored(state.turns, tuple(map(faults.__getitem__, undone)), diff, str(folder))
        )
        with suppress(OSError):  # it is found below
            session.with_room(lambda: originals.restore(undone))
    if left := pins.broken(run.workspace):
        return Breach(tuple(left), "and that cannot be undone")
    repeated = state.restorations > session.settings.forgiven_edits
    why = f"and forgiven_edits is {session.settings.forgiven_edits}" if repeated else ""
    return Breach(tuple(faults.values()), why)
