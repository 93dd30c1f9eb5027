"""How long work reports its progress: under a stage's name, as steps done and steps in all."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Counting = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]


def uncounted(stage: str) -> AbstractContextManager[Callable[[int, int], None]]:
    return nullcontext(lambda done, total: None)
