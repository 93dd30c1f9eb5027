"""What `review` and `export` share."""

import argparse
from pathlib import Path

from hdrgroup.shoots.shoot import Shoot


def add_groups_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("groups", type=Path, metavar="FILE.csv", help="from `hdrgroup group`")
    parser.add_argument(
        "--photos", type=Path, metavar="DIR", help="the photos' folder, if it has moved"
    )


def describe_missing(shoot: Shoot, missing: list[Path]) -> str:
    more = f" (missing files: {len(missing):,})" if missing[1:] else ""
    return f"{shoot.name(missing[0])} is not in {shoot.root}{more}"
