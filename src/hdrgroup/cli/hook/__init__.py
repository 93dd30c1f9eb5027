"""`hdrgroup hook ...`: commands that keep an interactive agent at an objective."""

import argparse

from hdrgroup.agents.hook_files import SETTINGS
from hdrgroup.cli.console import at_least

MOST_REFUSALS = 8  # Claude Code heeds no more in a row


def add_agent(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", choices=SETTINGS)


def add_hold(parser: argparse.ArgumentParser) -> None:
    add_agent(parser)
    parser.add_argument("slug", metavar="SLUG", help="the objective")
    parser.add_argument(
        "--refusals",
        type=at_least(1),
        default=MOST_REFUSALS,
        metavar="N",
        help="the most stops to refuse (default: %(default)s)",
    )
