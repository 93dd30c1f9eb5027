"""Shows progress on standard output: a bar on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hdrgroup.grouping import Watcher

SECONDS_BETWEEN_LINES = 5


class Bars(Watcher):
    def begin(self, stage: str, total: int) -> None:
        from tqdm import tqdm  # slow to import, and a log has no use for it

        self._bar = tqdm(desc=f"{stage:<18}", total=total, unit="", file=sys.stdout)

    def advance(self, count: int) -> None:
        self._bar.update(count)

    def end(self) -> None:
        self._bar.update((self._bar.total or 0) - self._bar.n)
        self._bar.close()


class Lines(Watcher):
    def begin(self, stage: str, total: int) -> None:
        self._stage, self._total, self._done = stage, total, 0
        self._started = self._printed = time.monotonic()

    def advance(self, count: int) -> None:
        self._done += count
        if time.monotonic() - self._printed >= SECONDS_BETWEEN_LINES:
            self._print()

    def end(self) -> None:
        self._done = self._total
        self._print()

    def _print(self) -> None:
        self._printed = time.monotonic()
        seconds = self._printed - self._started
        print(f"{self._stage}: {self._done:,} of {self._total:,} in {seconds:.1f} s")


def progress() -> Watcher:
    return Bars() if sys.stdout.isatty() else Lines()


@contextmanager
def counting(stage: str) -> Iterator[Callable[[int, int], None]]:
    """Yield an `on_progress(done, total)` callback, for work that has a single stage."""
    watcher = progress()
    shown: int | None = None

    def on_progress(done: int, total: int) -> None:
        nonlocal shown
        if shown is None:
            watcher.begin(stage, total)
        watcher.advance(done - (shown or 0))
        shown = done

    yield on_progress
    if shown is not None:
        watcher.end()
