"""`hdrgroup bench` on each folder given, or with `+images=N` on about the first N of a data set.

Each is measured `+repeats` times, and the run with the least wall time is kept.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.objectives import script


def bench(folder: Path, name: str, repeats: int = 1) -> None:
    command = [sys.executable, "-m", "hdrgroup", "bench", str(folder), "--json"]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(repeats)]
    best = min(runs, key=lambda run: run["solution"]["wall_seconds"])
    figures = {key: best[key] for key in ("images", "floor_cpu_seconds", "times_floor")}
    for stage, cost in {"solution": best["solution"], **best["stages"]}.items():
        figures |= {f"{stage.split()[0]}.{key}": value for key, value in cost.items() if value}
    script.report(**{f"{name}.{key}": round(value, 3) for key, value in figures.items()})


def linked(paths: list[Path], folder: Path) -> Path:
    for path in paths:
        (folder / path.name).symlink_to(path.resolve())
    return folder


if __name__ == "__main__":
    most, repeats = script.config().get("images"), script.config().get("repeats", 1)
    for data in filter(Path.is_dir, map(Path, sys.argv[1:])):
        with tempfile.TemporaryDirectory() as scratch:
            folder = linked(load_dataset(data).paths[:most], Path(scratch)) if most else data
            bench(folder, data.name, repeats)
