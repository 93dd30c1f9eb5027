"""`hdrgroup objective brief`: all that a restarted agent needs, in one bounded page."""

import argparse

from hdrgroup.cli.objective import add_slug
from hdrgroup.objectives.brief import brief
from hdrgroup.objectives.status import load_status
from hdrgroup.objectives.workspace import open_objective


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_slug(parser)


def run(args: argparse.Namespace) -> None:
    print(brief(load_status(open_objective(args.slug))))
