"""How the pipeline reports its progress."""

from collections.abc import Iterator
from contextlib import contextmanager


class Watcher:
    """Hears of each stage, on the calling thread. Subclass it to show or time them."""

    def begin(self, stage: str, total: int) -> None:
        """`stage` starts, with `total` steps ahead."""

    def advance(self, count: int) -> None:
        """`count` more steps are done."""

    def end(self) -> None:
        """The stage is over, and any steps that were not told of are done."""

    @contextmanager
    def stage(self, name: str, total: int) -> Iterator[None]:
        self.begin(name, total)
        yield
        self.end()
