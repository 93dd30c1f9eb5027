"""Chooses where MLX computes, and spreads work over the cores."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import cv2
import mlx.core as mx

from hdrgroup.cores import usable_cores
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.blas import FAST_BLAS

Job = TypeVar("Job")
Result = TypeVar("Result")

_REMEDY = (
    "If an agent's sandbox blocks Metal, let `hdrgroup run` out of it, as docs/agents.md shows. "
    "device=cpu runs without one"
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Device:
    kind: str  # "cpu", "metal" or "cuda"
    workers: int

    @property
    def fast_blas(self) -> bool:
        return FAST_BLAS is not None

    @property
    def mlx(self) -> mx.Device:
        return mx.Device(mx.cpu if self.kind == "cpu" else mx.gpu)

    def map(self, work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Like the built-in `map`, on `workers` threads that each have their own MLX stream."""
        return _pool(self).map(work, jobs)

    def __str__(self) -> str:
        blas = FAST_BLAS or "reference (slow)"
        return f"device: {self.kind}, BLAS: {blas}, cores: {self.workers}"


def select(name: str, workers: int = 0) -> Device:
    """Make `auto`, `cpu` or `gpu` MLX's default device. No workers means one for each core."""
    if name not in ("auto", "cpu", "gpu"):
        raise HdrGroupError(f"device={name} is unknown: use auto, cpu or gpu")
    gpu = None if name == "cpu" else _gpu_kind()
    if name == "gpu" and gpu is None:
        raise HdrGroupError(
            f"device=gpu, but MLX sees no GPU: it needs Apple silicon or a CUDA build. {_REMEDY}"
        )
    if name == "auto" and gpu is None and mx.metal.is_available():
        _warn_of_hidden_gpu()
    device = Device(gpu or "cpu", workers or usable_cores())
    os.environ.setdefault("MLX_ENABLE_TF32", "0")
    mx.set_default_device(device.mlx)
    if device.kind == "cpu":
        mx.disable_compile()  # it would call g++ and write to the temporary folder
    cv2.setNumThreads(0)
    return device


def measure_gflops(size: int = 768) -> float:
    """The speed of a float32 matrix product on the default device, on one core if a CPU."""
    matrix = mx.ones((size, size))
    seconds = []
    for _ in range(4):
        start = time.perf_counter()
        mx.eval(matrix @ matrix)
        seconds.append(time.perf_counter() - start)
    return 2 * size**3 / min(seconds) / 1e9


def _gpu_kind() -> str | None:
    if mx.metal.is_available():  # which says only that this build has Metal
        try:
            mx.device_info(mx.Device(mx.gpu))
        except RuntimeError:
            return None
        return "metal"
    return "cuda" if mx.cuda.is_available() and mx.device_count(mx.gpu) else None


@cache  # so it is said once
def _warn_of_hidden_gpu() -> None:
    log.warning("using the CPU, as MLX cannot reach this Mac's GPU. %s", _REMEDY)


@cache
def _pool(device: Device) -> ThreadPoolExecutor:
    """One pool for the life of the process, because MLX never frees a stream."""
    creating = threading.Lock()

    def start_thread() -> None:
        with creating:
            mx.set_default_device(device.mlx)
            mx.set_default_stream(mx.new_stream(device.mlx))

    return ThreadPoolExecutor(device.workers, "hdrgroup", start_thread)
