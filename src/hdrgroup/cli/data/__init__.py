"""`hdrgroup data ...`: commands that make data sets."""

import argparse
from pathlib import Path

from hdrgroup.cli.console import at_least


def add_dataset_arguments(parser: argparse.ArgumentParser, groups: int | None) -> None:
    """Where the new data set goes, its size and its seed."""
    parser.add_argument("out", type=Path, metavar="OUT", help="the data set's folder")
    parser.add_argument(
        "--groups",
        type=at_least(1),
        default=groups,
        metavar="N",
        help=f"how many groups to make (default: {groups or 'set by the source'})",
    )
    parser.add_argument(
        "--seed", type=at_least(0), default=0, metavar="S", help="the random seed (default: 0)"
    )
    parser.add_argument(
        "--hard", action="store_true", help="only the cases that groupers get wrong"
    )
