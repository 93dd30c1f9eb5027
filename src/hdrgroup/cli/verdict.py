"""`hdrgroup verdict`: note whether a run's idea was kept, and why."""

import argparse
from dataclasses import replace
from typing import get_args

from hdrgroup.errors import HdrGroupError
from hdrgroup.objectives.records import Verdict, find_record, save_record
from hdrgroup.objectives.workspace import open_objective


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG", help="the objective")
    parser.add_argument("run", metavar="RUN", help="a run's id, the end of it, or `last`")
    parser.add_argument("verdict", choices=get_args(Verdict))
    parser.add_argument("why", metavar="WHY", help="the reason, for whoever has the idea next")


def run(args: argparse.Namespace) -> None:
    objective = open_objective(args.slug)
    record = find_record(objective, args.run)
    if record.outcome == "running":
        raise HdrGroupError(f"{record.id} is still running: `hdrgroup wait {objective.slug}` first")
    save_record(objective, replace(record, verdict=args.verdict, why=args.why))
    print(f"{record.id} is {args.verdict}: {record.hypothesis}")
