"""Finds and ends all that a process has started, even what has left its group and its parent.

A tree is marked by an environment variable, which its members inherit. macOS hides the environment
of its own programs, such as `sh` and `sleep`, so the members' sessions count too. Both can be
saved, so another process can end a tree after a crash.
"""

import os
import signal
import time
import uuid
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

import psutil

from hdrgroup.processes import TREE_PREFIX
from hdrgroup.processes.sessions import Sessions, noted_sessions, session_of

GRACE_SECONDS = 5.0


@dataclass(frozen=True)
class ProcessTree:
    mark: str = field(default_factory=lambda: f"{TREE_PREFIX}{uuid.uuid4().hex}")
    # No older process is looked at. Start times shift a little when the clock is set.
    since: float = field(default_factory=lambda: psutil.Process().create_time() - 5)
    notes: str = ""  # a folder, in which each `Child` that has the mark notes its sessions

    @property
    def environment(self) -> dict[str, str]:
        return {self.mark: self.notes or "1"}

    def has(self, pid: int) -> bool:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            return process.create_time() >= self.since and self.mark in _environment(process)
        return False

    def end(self, spare: Collection[int] = (), sessions: Sessions | None = None) -> None:
        """Ask, then insist. The processes in `spare` live on, and so do their children."""
        sessions = {**noted_sessions(self.notes), **(sessions or {})}
        for how in (signal.SIGTERM, signal.SIGKILL, signal.SIGKILL):  # members may fork as they go
            members = self._members(spare, sessions)
            if not members:
                return
            for member in members:  # parents first, or a shell would go on to its next command
                with suppress(psutil.Error):
                    member.send_signal(how)
            deadline = time.monotonic() + GRACE_SECONDS
            while any(map(_lives, members)) and time.monotonic() < deadline:
                time.sleep(0.02)
            for member in filter(_lives, members):  # one with no mark may be an orphan by now
                with suppress(psutil.Error):
                    member.kill()

    def _members(self, spare: Collection[int], sessions: Sessions) -> list[psutil.Process]:
        homes = {pid: session_of(pid) for pid in psutil.pids() if pid != os.getpid()}
        marked = set(filter(self.has, homes))
        ours = marked | {each for each, seen in sessions.items() if self._owns(each, seen, homes)}
        ours.discard(os.getsid(0))
        members, spared = set(), set()
        for pid in marked | {pid for pid in homes if homes[pid] in ours}:
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                branch = {process, *process.children(recursive=True)}
                members |= branch
                spared |= branch if pid in spare or homes[pid] in spare else set()
        living = [each for each in members - spared if each.pid != os.getpid() and _lives(each)]
        return sorted(living, key=lambda each: (each.create_time(), each.pid))

    def _owns(self, session: int, seen: float, homes: dict[int, int | None]) -> bool:
        """Whether it is still the session that was `seen`. An empty one's id may be used again."""
        if seen < psutil.boot_time():
            return False
        with suppress(psutil.Error):
            return psutil.Process(session).create_time() < seen + 2
        for pid in [pid for pid in homes if homes[pid] == session]:  # its leader has gone
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if process.create_time() > seen + 2 and _environment(process) and not self.has(pid):
                    return False
        return True


def _environment(process: psutil.Process) -> dict[str, str]:
    """Empty if it is hidden. On macOS, psutil may raise the last two for that."""
    with suppress(psutil.Error, OSError, SystemError):
        return process.environ()
    return {}


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
