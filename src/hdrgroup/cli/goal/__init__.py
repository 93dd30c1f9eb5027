"""`hdrgroup goal ...`: commands that keep an agent working until the checks say stop."""

import argparse
from importlib.util import find_spec

from hdrgroup.errors import HdrGroupError

if not find_spec("cryptography"):
    raise HdrGroupError("goal runs need an extra: pip install -e '.[agents]'")


def add_run(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "run",
        nargs="?",
        metavar="RUN",
        help="an id, its end, `last` or a slug (default: the latest)",
    )
