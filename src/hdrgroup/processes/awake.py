"""Keeps an idle Mac from sleeping through long work."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

CAFFEINATE = "/usr/bin/caffeinate" if sys.platform == "darwin" else None


@contextmanager
def awake() -> Iterator[None]:
    """For the length of the block, or of this process if it is killed."""
    if not CAFFEINATE:
        yield
        return
    with subprocess.Popen([CAFFEINATE, "-i", "-w", str(os.getpid())]) as holder:
        try:
            yield
        finally:
            holder.terminate()
