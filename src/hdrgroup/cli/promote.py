"""`hdrgroup promote`: ship a run's settings and weights."""

import argparse
from pathlib import Path

from hdrgroup.objectives.promote import promote
from hdrgroup.objectives.records import find_record
from hdrgroup.objectives.workspace import open_objective


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG", help="the objective")
    parser.add_argument("run", metavar="RUN", help="a run's id, the end of it, or `last`")
    parser.add_argument(
        "--sealed",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="a sealed data set to check, besides the run's and the goal's",
    )


def run(args: argparse.Namespace) -> None:
    objective = open_objective(args.slug)
    promotion = promote(objective, find_record(objective, args.run), args.sealed)
    if not promotion.changes:
        print(f"The settings and weights of {promotion.run} are already the shipped ones")
        return
    for folder, score in promotion.cpu.items():
        print(f"On the CPU, {folder}: {score:.2%}")
    for folder, (before, after) in promotion.sealed.items():
        print(f"Sealed part of {folder}: {before:.2%} to {after:.2%}")
    for key, (old, new) in promotion.changes.items():
        print(f"  {key}: {old} to {new}")
    print(f"Promoted {promotion.run}. Commit the change, and build the image again")
