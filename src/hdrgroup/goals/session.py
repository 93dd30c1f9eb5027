"""A run while this process holds it: its record, its meters and the user's messages."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from hdrgroup.goals import events
from hdrgroup.goals.budgets import OverBudget, bytes_sent, exhausted
from hdrgroup.goals.runs import Run
from hdrgroup.goals.spec import Aim
from hdrgroup.goals.state import replay
from hdrgroup.processes import child_environment

SECONDS_BETWEEN_READINGS = 0.1
SECONDS_BETWEEN_RECORDS = 30.0  # of the meters, so the most that a crash forgets

Listener = Callable[[events.Event | str], None]  # of events, and of what agents say


class Stopped(Exception):
    """Raised by a tick, once the user has asked."""


class Session:
    """Several threads may record and tick at once."""

    def __init__(self, run: Run, listener: Listener = lambda heard: None) -> None:
        self.run, self.listener, self._ledger = run, listener, run.ledger()
        audit = self._ledger.reopen()
        self.spec, self.state = run.spec(), replay(audit.entries)
        self.settings = self.spec.request.settings
        self.lock = threading.RLock()
        self._read_at = self._recorded_at = time.monotonic()
        self._sent = bytes_sent(self.settings.interfaces)
        if audit.torn:
            self.record(events.Recovered(audit.torn))

    def record(self, event: events.Event) -> None:
        with self.lock:
            self.listener(self.state.apply(self._ledger.append(msgspec.to_builtins(event))))

    def aims(self) -> list[Aim]:
        """Those that it began with, and all that have been added by now."""
        with self.lock:
            added = self.run.added()
            for aim in added[len(self.state.added) :]:
                self.record(events.Added(aim))
        return [*self.spec.request.aims, *added]

    def environment(self, workspace: Path) -> dict[str, str]:
        """For any process of the run. In it, `hdrgroup` is the workspace's own code, if any."""
        environment = child_environment(**self.spec.tree.environment)
        if (source := workspace.absolute() / "src").joinpath("hdrgroup").is_dir():
            environment["PYTHONPATH"] = f"{source}{os.pathsep}{environment['PYTHONPATH']}"
        return environment

    def check_stop(self) -> None:
        """The tick of work that no budget interrupts. Raises `Stopped`."""
        if self.run.stop_file.exists():
            raise Stopped
        now = time.monotonic()
        if now - self._read_at > SECONDS_BETWEEN_READINGS:
            self.meter(record=now - self._recorded_at > SECONDS_BETWEEN_RECORDS)

    def tick(self) -> None:
        """The tick of an agent's work. Raises `Stopped` or `OverBudget`."""
        self.check_stop()
        with self.lock:
            gauges = [each for each in self.state.gauges() if each.name != "turns"]
        if reason := exhausted(gauges):
            raise OverBudget(reason)

    def meter(self, record: bool = True) -> None:
        """Bring the clock and the egress up to date."""
        with self.lock:
            state, now, sent = self.state, time.monotonic(), bytes_sent(self.settings.interfaces)
            state.seconds += now - self._read_at
            for name in sent.keys() & self._sent.keys():
                state.egress_bytes += max(0, sent[name] - self._sent[name])
            self._read_at, self._sent = now, sent
            if record:
                self._recorded_at = now
                egress = state.egress_bytes if sent else None
                self.record(events.Metered(round(state.seconds, 3), egress))
