"""A process that is read line by line, and that can be interrupted at any moment."""

import os
import select
import signal
import subprocess
import tempfile
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from hdrgroup.processes import TICK_SECONDS, Tick
from hdrgroup.processes.tree import ProcessTree

OUTPUT_CHARACTERS = 2**22  # what `run` keeps, of the end
LONGEST_LINE = 2**24  # bytes; a longer one comes in pieces
_CHUNK = 2**20  # at least what a pipe holds


class Child:
    """Leaving its `with` block early, or by an exception, ends it and all that it started.

    If it exits by itself, what it detached lives on. With `shared`, it writes its errors to its
    output, and stays in our process group: whatever kills that group kills it too.
    """

    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        shared: bool = False,
    ):
        self.status: int | None = None  # once `lines` has ended
        self.complaints: list[str] = []  # the last lines of its standard error, after the block
        self.tree = ProcessTree()
        self._unsent, self._all_sent, self._rest = b"", False, b""
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed on exit)
        try:
            self._process = subprocess.Popen(
                command,
                cwd=folder,
                env={**environment, **self.tree.environment},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if shared else self._errors,
                bufsize=0,
                start_new_session=not shared,
            )
        except OSError:
            self._errors.close()
            raise
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self._process.stdout
        os.set_blocking(self._input.fileno(), False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        with self._process, self._errors:
            if self.status is None:
                self.tree.end()
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._errors.seek(max(0, self._errors.tell() - 4000))
            lines = self._errors.read().decode(errors="replace").strip().splitlines()
            self.complaints = lines or ["it gave no reason"]

    @property
    def complaint(self) -> str:
        return self.complaints[-1]

    def send(self, text: str, last: bool = False) -> None:
        """Queue input, which is written while `lines` is read. After the `last`, it is closed."""
        self._unsent += text.encode(errors="replace")
        self._all_sent = last

    def lines(self, tick: Tick) -> Iterator[str]:
        """Its output until it exits, even if something that it started holds the pipe open.

        If `tick` raises, nothing is lost, and another call goes on from there.
        """
        readers, status = [self._output], None
        while status is None:
            tick()
            status = self._process.poll()  # asked first, so that the last read gets everything
            if self._all_sent and not self._unsent:
                self._input.close()
            writers = [self._input] if self._unsent else []
            patience = 0 if status is not None else TICK_SECONDS if readers else TICK_SECONDS / 10
            readable, writable, _ = select.select(readers, writers, [], patience)
            if writable:
                self._write()
            if readable:
                chunk = self._output.read(_CHUNK)
                readers = readers if chunk else []
                *whole, self._rest = (self._rest + chunk).split(b"\n")
                if len(self._rest) > LONGEST_LINE:
                    whole, self._rest = [*whole, self._rest], b""
                yield from map(_text, whole)
        if self._rest:
            yield _text(self._rest)
        self.status = status

    def terminate(self) -> None:
        """Ask it alone to exit."""
        self._process.terminate()

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[self._input.write(self._unsent) or 0 :]
        except BrokenPipeError:  # it need not read its input
            self._unsent = b""


@dataclass(frozen=True)
class Finished:
    status: int | None  # None if it ran out of time
    output: str  # its end
    complaint: str  # the last line of its standard error, or why it was ended


def run(
    command: Sequence[str], folder: Path, environment: Mapping[str, str], tick: Tick
) -> Finished:
    """Run it with no input, until it exits or `tick` raises TimeoutError."""
    lines, size = deque[str](), 0
    try:
        with Child(command, folder, environment) as child:
            child.send("", last=True)
            for line in child.lines(tick):
                lines.append(line := line[-OUTPUT_CHARACTERS:])
                size += len(line) + 1
                while size > OUTPUT_CHARACTERS + 1:
                    size -= len(lines.popleft()) + 1
    except TimeoutError as error:
        return Finished(None, "", str(error))
    return Finished(child.status, "\n".join(lines), child.complaint)


def _text(line: bytes) -> str:
    return line.decode(errors="replace").removesuffix("\r")
