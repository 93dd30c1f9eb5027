"""`hdrgroup run`: carry out one experiment, and record it."""

import argparse
import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict

from hdrgroup.cli.console import add_json
from hdrgroup.cli.progress import counting, progress
from hdrgroup.cli.wait import add_detach, detach
from hdrgroup.config import take_executor
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.runs import PAGE
from hdrgroup.evaluation.summary import summary
from hdrgroup.executors import INLINE
from hdrgroup.objectives import jobs
from hdrgroup.objectives.experiment import describe, plan
from hdrgroup.objectives.recording import answer_from, conduct
from hdrgroup.objectives.records import Record, folder_of, load_evaluation, load_records
from hdrgroup.objectives.workspace import Objective, open_objective

FLAGS = {
    "--again": "run it even if an identical experiment is on record",
    "--whole-only": "make no draws, and so check none of their gates",
    "--no-page": "draw neither the page nor the sheets",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG", help="the objective")
    parser.add_argument(
        "words",
        nargs="*",
        default=[],
        metavar="scripts/NAME.py|DIR|key=value",
        help="a script (default: an evaluation), then data sets and settings",
    )
    parser.add_argument("--hypothesis", required=True, metavar="TEXT", help="what you expect")
    for flag, meaning in FLAGS.items():
        parser.add_argument(flag, action="store_true", help=meaning)
    add_detach(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    objective = open_objective(args.slug)
    where, words = take_executor(args.words)
    with redirect_stdout(sys.stderr if args.json else sys.stdout):
        experiment = plan(objective, words, whole_only=args.whole_only, counting=counting)
    if experiment.script and words != args.words:
        raise HdrGroupError("a script runs on this machine: leave out the executor")
    asked = describe(objective, experiment, args.hypothesis)
    if not args.again and (known := answer_from(load_records(objective), asked)):
        print(f"Answered from the record; --again reruns it: {known.hypothesis}", file=sys.stderr)
        _show(objective, known, args.json)
        return
    title = f"run: {args.hypothesis}"
    if args.detach:
        flags = [flag for flag in FLAGS if getattr(args, flag[2:].replace("-", "_"))]
        options = [*flags, "--again", f"--hypothesis={args.hypothesis}"]
        detach(objective, title, ["run", *options, objective.slug, "--", *args.words], args.json)
        return
    executor = INLINE if experiment.script else where.open()
    with executor, jobs.working(objective, title) as job:
        with redirect_stdout(sys.stderr if args.json else sys.stdout):
            print(f"Run {job} on {asked.device}")
            record = conduct(
                objective,
                experiment,
                asked,
                job,
                page=not args.no_page,
                watcher=progress(),
                counting=counting,
                executor=executor,
            )
        _show(objective, record, args.json)
        if record.error:
            raise HdrGroupError(f"run {record.id} failed: {record.error}")


def _show(objective: Objective, record: Record, as_json: bool) -> None:
    if as_json:
        print(json.dumps(asdict(record)))
        return
    if record.outcome == "finished" and not record.script:
        print(f"\n{summary(load_evaluation(objective, record))}")
    else:
        for name, value in record.metrics.items():
            print(f"{name}: {value:g}")
    folder = folder_of(objective, record.id)
    print(f"Recorded in {folder}")
    if (folder / PAGE).exists():
        print(f"Open {(folder / PAGE).resolve().as_uri()}")
