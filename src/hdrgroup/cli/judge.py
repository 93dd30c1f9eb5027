"""`hdrgroup judge`: the verdict that `promote` would reach on open data. It ships nothing."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from hdrgroup.cli.console import add_json, judging
from hdrgroup.cli.progress import counting
from hdrgroup.config import is_override
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.evaluate import load_eval_config
from hdrgroup.objectives.held import differs, held_folders, hold
from hdrgroup.objectives.promote import candidate_of
from hdrgroup.objectives.records import find_record
from hdrgroup.objectives.workspace import open_objective


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs="*",
        default=[],
        metavar="SLUG|RUN|key=value",
        help="an objective, whose sets count too; then its run, or settings (default: your edits)",
    )
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    overrides = [word for word in args.words if is_override(word)]
    names = [word for word in args.words if word not in overrides]
    if len(names) > 2 or (names[1:] and overrides):
        raise HdrGroupError(
            "judge a run or settings: `judge SLUG RUN`, or `judge [SLUG] key=value`"
        )
    objective, own = open_objective(names[0]) if names else None, []
    if objective and names[1:]:
        record = find_record(objective, names[1])
        candidate, own = candidate_of(objective, record), [*map(Path, record.data)]
    else:
        candidate, _ = load_eval_config(overrides)
    with judging(args.json):
        folders = held_folders(objective, own, counting)
        held = hold(Path(), candidate, folders) if differs(Path(), candidate) else None
    verdicts, refusals = (held.verdicts, held.refusals()) if held else ({}, [])
    if args.json:
        against = {rival: asdict(each) for rival, each in verdicts.items()}
        print(json.dumps({"version": 1, "ships": not refusals, "against": against}))
    elif held:
        print(
            *held.lines(),
            f"It cannot ship, as {refusals[0]}" if refusals else "It can ship",
            sep="\n",
        )
    else:
        print("The suite is ready. There is no change to judge: give settings, or edit the code")
    return 1 if refusals else 0
