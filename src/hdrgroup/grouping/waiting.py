"""Brings results from MLX to the host, and counts the waits: on a GPU, they are the main cost."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import mlx.core as mx
import numpy as np
from numpy.typing import NDArray

from hdrgroup.grouping.arrays import Array


@dataclass
class Waits:
    count: int = 0
    cpu_seconds: float = 0.0  # of the waiting threads, which also hand MLX its work


WAITS = Waits()  # since the process began
_counting = threading.Lock()


def fetch(arrays: Sequence[Array]) -> list[NDArray[Any]]:
    """The arrays in NumPy, after one wait for all of them."""
    if lazy := [array for array in arrays if isinstance(array, mx.array)]:
        start = time.thread_time()
        mx.eval(lazy)
        with _counting:
            WAITS.count += 1
            WAITS.cpu_seconds += time.thread_time() - start
    return [np.asarray(array) for array in arrays]
