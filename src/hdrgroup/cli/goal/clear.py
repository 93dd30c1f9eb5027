"""`hdrgroup goal clear`: stop a run for good."""

import argparse
from pathlib import Path

from hdrgroup.cli.goal import add_run
from hdrgroup.goals import control
from hdrgroup.goals.runs import find_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run(parser)


def run(args: argparse.Namespace) -> None:
    found = find_run(Path(), args.run)
    control.clear(found)
    print(f"Cleared {found.id}. Its ledger and the agent's changes are kept")
