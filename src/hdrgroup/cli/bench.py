"""`hdrgroup bench`: time and memory by stage, beside the decode floor."""

import argparse
import json
import tempfile
from dataclasses import asdict
from pathlib import Path

from hdrgroup import benchmark
from hdrgroup.api import choose_device
from hdrgroup.cli.console import add_json, add_overrides
from hdrgroup.config import load_settings
from hdrgroup.datasets.folders import list_photos
from hdrgroup.datasets.manifest import IMAGES
from hdrgroup.errors import HdrGroupError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a data set, or photos")
    add_json(parser)
    add_overrides(parser)


def run(args: argparse.Namespace) -> None:
    folder = args.folder / IMAGES if (args.folder / IMAGES).is_dir() else args.folder
    paths = list_photos(folder)
    if not paths:
        raise HdrGroupError(f"{folder} has no photos to measure")
    settings = load_settings(args.overrides)
    device = choose_device(settings)
    if not args.json:
        print(f"{device}\ngrouping {len(paths):,} photos twice: as a whole, then by stage\n")

    benchmark.warm_file_cache(paths)
    with tempfile.TemporaryDirectory() as out:
        solution = benchmark.measure_solution(folder, args.overrides, Path(out))
    stages = benchmark.measure_stages(paths, settings)
    floor = benchmark.measure_decode_floor(paths)

    if args.json:
        report = {
            "version": 1,
            "device": str(device),
            "images": len(paths),
            "stages": {stage: asdict(cost) for stage, cost in stages.items()},
            "solution": asdict(solution),
            "floor_cpu_seconds": floor,
            "times_floor": solution.cpu_seconds / floor,
        }
        print(json.dumps(report))
    else:
        _print_table(stages | {"solution.py": solution}, floor, len(paths))


def _print_table(costs: dict[str, benchmark.Cost], floor: float, images: int) -> None:
    line = "{:<20}{:>8}{:>8}{:>14}{:>9}{:>10}{:>9}".format

    def spent(cpu: float) -> list[str]:
        return [f"{figure:.2f}" for figure in (cpu, 1000 * cpu / images, cpu / floor)]

    print(line("", "wall s", "CPU s", "CPU ms/image", "x floor", "serial s", "peak MB"))
    for name, cost in costs.items():
        wall, peak = f"{cost.wall_seconds:.2f}", f"{cost.peak_megabytes:,.0f}"
        serial = "" if cost.serial_seconds is None else f"{cost.serial_seconds:.2f}"
        print(line(name, wall, *spent(cost.cpu_seconds), serial, peak))
    print(line("decode floor", "", *spent(floor), "", "").rstrip())
