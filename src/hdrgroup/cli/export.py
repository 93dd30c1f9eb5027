"""`hdrgroup export`: a CSV of groups in, one folder for each group out."""

import argparse
from pathlib import Path

from hdrgroup.cli.progress import counting
from hdrgroup.cli.shoot_file import add_groups_file
from hdrgroup.shoots.export import export, plan_export
from hdrgroup.shoots.table import read_shoot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_groups_file(parser)
    parser.add_argument("out", type=Path, metavar="OUT", help="a new or empty folder")
    how = parser.add_mutually_exclusive_group()
    for method, kind in (("link", "symbolic"), ("hard-link", "hard")):
        how.add_argument(
            f"--{method}",
            dest="method",
            action="store_const",
            const=method,
            default="copy",
            help=f"make {kind} links instead of copies",
        )
    parser.add_argument(
        "--prefer", choices=["raw", "jpeg"], help="export only this half of a RAW+JPEG pair"
    )
    parser.add_argument("--dry-run", action="store_true", help="list the work, and write nothing")


def run(args: argparse.Namespace) -> None:
    shoot = read_shoot(args.groups, args.photos)
    plan = plan_export(shoot, args.out, args.method, args.prefer)
    if args.dry_run:
        for target in plan.lacking:
            print(f"{plan.method} {shoot.name(plan.sources[target])} -> {target}")
    else:
        with counting(plan.method) as on_progress:
            export(plan, on_progress)
    print(
        f"{'would write' if args.dry_run else 'wrote'} {args.out} (folders: {len(shoot.groups):,}, "
        f"new files: {len(plan.lacking):,}, "
        f"already there: {len(plan.sources) - len(plan.lacking):,})"
    )
