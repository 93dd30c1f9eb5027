"""`hdrgroup goal bring-back`: make again an edit that a run put back."""

import argparse
from pathlib import Path

from hdrgroup.cli.goal import add_run
from hdrgroup.errors import HdrGroupError
from hdrgroup.goals.runs import find_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("number", type=int, metavar="N", help="the edit, as `goal status` lists it")
    add_run(parser)


def run(args: argparse.Namespace) -> None:
    found = find_run(Path(), args.run)
    with found.held():
        state = found.state()
        restored = state.restored
        if not 1 <= args.number <= len(restored):
            raise HdrGroupError(f"{found.id} has no edit {args.number}: see `hdrgroup goal status`")
        faults = restored[args.number - 1].faults
        edit = dict(fault.rsplit(" was ", 1) for fault in faults)
        found.originals.bring_back(found.spec().pins, edit, found.edits(args.number))
    print(f"Brought back: {', '.join(faults)}")
    if not (state.ended and state.ended.ending in ("satisfied", "failed", "cleared")):
        print("To go on with that edit: hdrgroup goal resume --accept")
