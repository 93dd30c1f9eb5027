"""Chooses where MLX computes, and spreads work over the cores."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import islice
from types import ModuleType
from typing import Any, TypeVar

import cv2
import mlx.core as mx
import numpy as np
from numpy.typing import NDArray

from hdrgroup.cores import usable_cores
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.arrays import Array, Indices, slices
from hdrgroup.grouping.blas import FAST_BLAS
from hdrgroup.grouping.shared import SharedContext
from hdrgroup.grouping.waiting import fetch, start

Job = TypeVar("Job")
Result = TypeVar("Result")

JOB_ROWS = 256  # photos or pairs: a job for MLX's CPU, and a batch for a GPU
NUMPY_ROWS = 128  # in a job; twice as many save 4% of the pairs' time, and take twice the memory
GPU_BATCHES = 4  # in a job; the host prepares each while the GPU works on the one before

_thread = threading.local()


@dataclass(frozen=True)
class Device:
    kind: str  # "cpu", "metal" or "cuda"
    workers: int
    arrays: str = "numpy"  # or "mlx": what the formulas between decoding and the models work on

    @property
    def xp(self) -> ModuleType:
        return mx if self.arrays == "mlx" else np

    @property
    def batch(self) -> int:
        """The rows in every call to MLX, so that all round alike and its buffers are reused."""
        return 32 if self.kind == "cpu" else JOB_ROWS

    @property
    def fast_blas(self) -> bool:
        return FAST_BLAS is not None

    @property
    def mlx(self) -> mx.Device:
        return mx.Device(mx.cpu if self.kind == "cpu" else mx.gpu)

    def map(self, work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Like the built-in `map`, on `workers` threads that each have their own MLX stream."""
        pool = _pool(self)
        try:
            return pool.map(work, jobs)
        except KeyboardInterrupt:
            # The pool forgets a thread that was starting, and the exit would wait for it for ever.
            _pool.cache_clear()
            pool.shutdown(wait=False)
            raise

    def jobs(self, rows: Indices) -> list[Indices]:
        """Cut photos or pairs into the jobs that `compute` takes."""
        share = max(-(-len(rows) // self.workers), 1)
        most = JOB_ROWS if self.arrays == "mlx" else NUMPY_ROWS
        size = GPU_BATCHES * self.batch if self._feeds_gpu else min(most, share)
        return [rows[job] for job in slices(len(rows), size)]

    def compute(
        self,
        work: Callable[[Indices], Result],
        jobs: list[Indices],
        prepare: Callable[[Indices], object] = len,
    ) -> Iterator[Result]:
        """Prepare each job on a worker thread, and then do its work.

        A GPU is given one job at a time, from the calling thread, which bounds its memory.
        """

        def both(job: Indices) -> Result:
            prepare(job)
            return work(job)

        if not self._feeds_gpu:
            yield from self.map(both, jobs)
            return
        pieces = [piece for job in jobs for piece in np.array_split(job, self.workers)]
        prepared = self.map(prepare, pieces)
        for job in jobs:
            list(islice(prepared, self.workers))
            yield work(job)

    def in_batches(
        self, work: Callable[[Indices], Sequence[Array]], rows: Indices, size: int | None = None
    ) -> list[NDArray[Any]]:
        """What `work` gives for these rows, on the host, after one wait.

        With MLX arrays, or with a `size`, every call of `work` has the same number of rows.
        """
        size = size or (self.batch if self.arrays == "mlx" else len(rows))
        results = map(work, np.resize(rows, (-(-len(rows) // size), size)))
        batches = [*map(start, results)] if self._feeds_gpu else [*results]
        fetched, parts = fetch([part for batch in batches for part in batch]), len(batches[0])
        return [np.concatenate(fetched[part::parts])[: len(rows)] for part in range(parts)]

    def placement(self) -> dict[str, str]:
        """What runs where."""
        mlx, host = f"MLX on {self.kind}", "NumPy and OpenCV on the host"
        return {
            "decoding thumbnails": f"{self.workers} threads on the host",
            "tones, planes, pairs": mlx if self.arrays == "mlx" else host,
            "top-k neighbours": mlx if self.arrays == "mlx" else f"{mlx}, then NumPy",
            "embedding, models": mlx,
            "clustering": "NumPy on the host",
        }

    def __str__(self) -> str:
        blas = FAST_BLAS or "reference (slow)"
        return f"device: {self.kind}, BLAS: {blas}, cores: {self.workers}, arrays: {self.arrays}"

    @property
    def _feeds_gpu(self) -> bool:
        return self.kind != "cpu" and self.arrays == "mlx"


def select(name: str, workers: int = 0, arrays: str = "auto") -> Device:
    """Make `auto`, `cpu` or `gpu` MLX's default device. No workers means one for each core."""
    if name not in ("auto", "cpu", "gpu"):
        raise HdrGroupError(f"device={name} is unknown: use auto, cpu or gpu")
    if arrays not in ("auto", "mlx", "numpy"):
        raise HdrGroupError(f"arrays={arrays} is unknown: use auto, mlx or numpy")
    _require_metal()
    gpu = None if name == "cpu" else _gpu_kind()
    if name == "gpu" and gpu is None:
        raise HdrGroupError(
            "device=gpu, but MLX sees no GPU: it needs Apple silicon or a CUDA build"
        )
    if arrays == "auto":
        arrays = "mlx" if gpu else "numpy"
    device = Device(gpu or "cpu", workers or usable_cores(), arrays)
    mx.set_default_device(device.mlx)
    if device.kind == "cpu":
        mx.disable_compile()  # it would call g++ and write to the temporary folder
    elif "MLX_DISABLE_COMPILE" not in os.environ:
        mx.enable_compile()  # after an earlier step on the CPU
    cv2.setNumThreads(0)
    return device


@SharedContext
def undoing_select() -> Iterator[None]:
    """Around a function that other programs call: puts back all that `select` changes."""
    _require_metal()
    default, threads = mx.default_device(), cv2.getNumThreads()
    mx.set_default_device(mx.Device(mx.cpu))  # so that asking makes no stream on a GPU
    compiles = compiling()
    yield
    mx.set_default_device(default)
    (mx.enable_compile if compiles else mx.disable_compile)()
    cv2.setNumThreads(threads if threads > 1 else 0)  # on a Mac, only 0 reads back as 1


def compiling() -> bool:
    """MLX has no call that tells. But a compiled function's body runs once for two like calls."""
    runs = []

    @mx.compile
    def same(array: mx.array) -> mx.array:
        runs.append(1)
        return array

    same(same(mx.array(0)))
    return len(runs) == 1


def measure_gflops(size: int = 768) -> float:
    """The speed of a float32 matrix product on the default device, on one core if a CPU."""
    matrix = mx.ones((size, size))
    seconds = []
    for _ in range(4):
        began = time.perf_counter()
        mx.eval(matrix @ matrix)
        seconds.append(time.perf_counter() - began)
    return 2 * size**3 / min(seconds) / 1e9


def _require_metal() -> None:
    """MLX's Mac build allocates every array through Metal, so without it not even the CPU works."""
    if mx.metal.is_available():  # which says only that this build has Metal
        try:
            mx.device_info(mx.Device(mx.gpu))
        except RuntimeError as error:
            raise HdrGroupError(
                "MLX cannot reach Metal, which it needs on a Mac whatever the device. If an "
                "agent's sandbox blocks Metal, let `hdrgroup run` out of it: see docs/agents.md"
            ) from error


def _gpu_kind() -> str | None:
    if mx.metal.is_available():
        return "metal"
    return "cuda" if mx.cuda.is_available() and mx.device_count(mx.gpu) else None


class _ThreadStream:
    """Python drops a thread's locals as it ends, on that thread: the moment that MLX asks for."""

    def __init__(self, device: mx.Device) -> None:
        mx.set_default_stream(mx.new_stream(device))
        self._clear = mx.clear_streams

    def __del__(self) -> None:
        self._clear()  # or the process can crash at exit


@cache
def _pool(device: Device) -> ThreadPoolExecutor:
    """One pool for the life of the process, because streams are slow to make."""
    creating = threading.Lock()

    def start_thread() -> None:
        with creating:
            _thread.stream = _ThreadStream(device.mlx)

    return ThreadPoolExecutor(device.workers, "hdrgroup", start_thread)
