"""How the pipeline reports its progress."""


class Watcher:
    """Hears of each stage, on the calling thread. Subclass it to show or time them."""

    def begin(self, stage: str, total: int) -> None:
        """`stage` starts, with `total` steps ahead."""

    def advance(self, count: int) -> None:
        """`count` more steps are done."""

    def end(self) -> None:
        """The stage is over, and any steps that were not told of are done."""
