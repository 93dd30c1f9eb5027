"""Run `solution.py` once on a tenth of a data set and once on all of it, and score both."""

import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
from bench import linked

from hdrgroup.benchmark import measure_decode_floor, warm_file_cache
from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.evaluation.score import score
from hdrgroup.objectives import script

dataset = load_dataset(script.datasets()[0])
for name, count in (("tenth", len(dataset) // 10), ("whole", len(dataset))):
    paths = dataset.paths[:count]
    warm_file_cache(paths)
    out = script.outputs() / name
    with tempfile.TemporaryDirectory() as photos:
        folders = f"--input-dir={linked(paths, Path(photos))}", f"--output-dir={out}"
        start = time.perf_counter()
        solution = psutil.Popen([sys.executable, "solution.py", *folders])
        helpers = 0
        while not (ended := os.wait4(solution.pid, os.WNOHANG))[0]:
            with suppress(psutil.NoSuchProcess):
                helpers = max(helpers, sum(each.memory_info().rss for each in solution.children()))
            time.sleep(0.25)
        usage = ended[2]
        wall = time.perf_counter() - start
        predicted = dict(pd.read_csv(out / "predictions.csv").to_numpy())
    figures = {
        "images": count,
        "wall_seconds": wall,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_megabytes": (usage.ru_maxrss * 1024 + helpers) / 1e6,
        "helper_megabytes": helpers / 1e6,
        "floor_milliseconds": measure_decode_floor(paths[:: count // 2000][:2000]) / 2,
        "score": score(
            predicted, dict(zip(dataset.filenames[:count], dataset.group, strict=False))
        ).score,
    }
    script.report(**{f"{name}.{key}": value for key, value in figures.items()})
