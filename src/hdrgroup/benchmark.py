"""Measures the pipeline's time and memory, beside the cost of merely decoding the photos."""

import os
import resource
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import psutil

from hdrgroup.config import CONFIGS
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping import Settings, Watcher, group_photos
from hdrgroup.processes.child import run

_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float  # of all threads
    peak_megabytes: float  # the most that the process has held, up to the end of this step
    serial_seconds: float | None = None  # CPU time of the main thread, which no other core can take


class Stopwatch(Watcher):
    """Adds up the cost of each stage."""

    def __init__(self) -> None:
        self.costs: dict[str, Cost] = {}

    def begin(self, stage: str, total: int) -> None:
        before = self.costs.get(stage, Cost(0, 0, 0))
        self._stage = stage
        self._wall = time.perf_counter() - before.wall_seconds
        self._cpu = time.process_time() - before.cpu_seconds
        self._serial = time.thread_time() - (before.serial_seconds or 0)

    def end(self) -> None:
        self.costs[self._stage] = Cost(
            time.perf_counter() - self._wall,
            time.process_time() - self._cpu,
            _megabytes(resource.getrusage(resource.RUSAGE_SELF)),
            time.thread_time() - self._serial,
        )


def warm_file_cache(paths: Sequence[Path]) -> None:
    for path in paths:
        path.read_bytes()


def measure_solution(folder: Path, overrides: Sequence[str], out: Path) -> Cost:
    """The whole of `solution.py` and its helpers, from process start."""
    script = CONFIGS.with_name("solution.py")  # a wheel has only the module behind it
    program = [str(script)] if script.exists() else ["-m", "hdrgroup.cli.container"]
    command = [sys.executable, *program, f"--input-dir={folder}", f"--output-dir={out}"]
    start, before, peak = time.perf_counter(), _children_seconds(), 0

    def note_memory() -> None:
        nonlocal peak
        with suppress(psutil.Error):
            held = (each.memory_info().rss for each in psutil.Process().children(recursive=True))
            peak = max(peak, sum(held))

    done = run([*command, *overrides], Path(), os.environ, note_memory)
    if done.status:
        raise HdrGroupError(f"solution.py failed on {folder}: {done.complaint}")
    return Cost(time.perf_counter() - start, _children_seconds() - before, peak / 1e6)


def measure_stages(paths: Sequence[Path], settings: Settings) -> dict[str, Cost]:
    stopwatch, before = Stopwatch(), _children_seconds()
    group_photos(paths, settings, stopwatch)
    # The helper processes work for the last stage, and their time is known once they have ended.
    stage, cost = stopwatch.costs.popitem()
    helped = replace(cost, cpu_seconds=cost.cpu_seconds + _children_seconds() - before)
    return stopwatch.costs | {stage: helped}


def measure_decode_floor(paths: Sequence[Path]) -> float:
    """CPU seconds for OpenCV, on one thread, to decode every photo in grey at a quarter size."""
    threads = cv2.getNumThreads()
    cv2.setNumThreads(1)
    start = time.thread_time()  # idle BLAS threads may still be spinning: leave them out
    for path in paths:
        cv2.imread(str(path), cv2.IMREAD_REDUCED_GRAYSCALE_4)
    seconds = time.thread_time() - start
    cv2.setNumThreads(threads)
    return seconds


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * _MAXRSS_BYTES / 1e6
