"""`hdrgroup goal verify`: check a run's ledger."""

import argparse
from pathlib import Path

from hdrgroup.cli.goal import add_run
from hdrgroup.goals.runs import find_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run(parser)


def run(args: argparse.Namespace) -> int:
    ledger = find_run(Path(), args.run).ledger()
    audit = ledger.audit(lambda entry: None)
    for fault in audit.faults:
        print(f"{ledger.path}: {fault}")
    if audit.faults:
        return 1
    print(f"{ledger.path}: all {audit.length} entries are sound")
    if audit.torn:
        print(
            f"The last {audit.torn} bytes are no whole entry, as after a crash. Resume drops them"
        )
    return 0
