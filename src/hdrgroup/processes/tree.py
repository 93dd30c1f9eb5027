"""Finds and ends all that a process has started, even what has left its group and its parent.

A tree is marked by an environment variable, which its members inherit. The mark can be saved,
so another process can end a tree after a crash.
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

GRACE_SECONDS = 5.0


@dataclass(frozen=True)
class ProcessTree:
    mark: str = field(default_factory=lambda: f"{TREE_PREFIX}{uuid.uuid4().hex}")
    # No older process is looked at. Start times shift a little when the clock is set.
    since: float = field(default_factory=lambda: psutil.Process().create_time() - 5)

    @property
    def environment(self) -> dict[str, str]:
        return {self.mark: "1"}

    def has(self, pid: int) -> bool:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            return process.create_time() >= self.since and self.mark in process.environ()
        return False

    def end(self, spare: Collection[int] = ()) -> None:
        """Ask, then insist. The processes in `spare` live on, and so do their children."""
        for how in (signal.SIGTERM, signal.SIGKILL, signal.SIGKILL):  # members may fork as they go
            members = self._members(spare)
            if not members:
                return
            for member in members:
                with suppress(psutil.Error):
                    member.send_signal(how)
            deadline = time.monotonic() + GRACE_SECONDS
            while any(map(_lives, members)) and time.monotonic() < deadline:
                time.sleep(0.02)
            for member in filter(_lives, members):  # one with no mark may be an orphan by now
                with suppress(psutil.Error):
                    member.kill()

    def _members(self, spare: Collection[int]) -> set[psutil.Process]:
        members, spared = set(), set()
        for pid in filter(self.has, set(psutil.pids()) - {os.getpid()}):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                branch = {process, *process.children(recursive=True)}
                members |= branch
                spared |= branch if pid in spare else set()
        return members - spared


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
