"""`hdrgroup bench`: time and memory by stage, beside the decode floor."""

import argparse
import json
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
    solution = benchmark.measure_solution(folder, args.overrides)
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
    def row(name: str, wall: str, cpu: float, peak: str) -> None:
        each = 1000 * cpu / images
        print(f"{name:<20}{wall:>8}{cpu:>8.2f}{each:>14.2f}{cpu / floor:>9.2f}{peak:>9}".rstrip())

    print(f"{'':<20}{'wall s':>8}{'CPU s':>8}{'CPU ms/image':>14}{'x floor':>9}{'peak MB':>9}")
    for name, cost in costs.items():
        row(name, f"{cost.wall_seconds:.2f}", cost.cpu_seconds, f"{cost.peak_megabytes:,.0f}")
    row("decode floor", "", floor, "")
