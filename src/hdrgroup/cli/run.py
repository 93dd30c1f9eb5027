"""`hdrgroup run`: carry out one experiment, and record it."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from hdrgroup.cli.console import add_flag, add_json, add_words, judging
from hdrgroup.cli.progress import progress
from hdrgroup.cli.wait import add_detach, detach
from hdrgroup.config import take_executor
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.runs import PAGE, load_run
from hdrgroup.evaluation.summary import summary
from hdrgroup.executors import INLINE, Executor
from hdrgroup.objectives import jobs
from hdrgroup.objectives.execute import answer_from, perform
from hdrgroup.objectives.experiment import Experiment, describe, plan
from hdrgroup.objectives.fitting import Fit
from hdrgroup.objectives.records import Record, folder_of, load_records, note_answer
from hdrgroup.objectives.workspace import Objective, open_objective


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG", help="the objective")
    about = "a script (default: an evaluation), then data sets and settings"
    add_words(parser, "scripts/NAME.py|DIR|key=value", about)
    parser.add_argument("--hypothesis", required=True, metavar="TEXT", help="what you expect")
    add_flag(parser, "--again", "run it even if an identical experiment is on record")
    add_fit_flags(parser)
    add_evaluation_flags(parser)
    add_detach(parser)
    add_json(parser)


def add_fit_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--train",
        action="append",
        type=Path,
        default=[],
        metavar="DIR",
        help="first fit the weights on this data set, with any training.* settings; repeatable",
    )
    parser.add_argument(
        "--from",
        dest="start",
        metavar="shipped|FILE",
        help="with --train, fine-tune these weights instead of starting anew",
    )


def read_fit(args: argparse.Namespace) -> Fit | None:
    if args.start and not args.train:
        raise HdrGroupError("--from needs a data set to fine-tune on: add --train DIR")
    return Fit(tuple(dict.fromkeys(args.train)), args.start) if args.train else None


def add_evaluation_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--solution", type=Path, metavar="FILE.py", help="score this program's group_images instead"
    )
    add_flag(parser, "--whole-only", "make no draws, nor check their gates")
    add_flag(parser, "--no-page", "draw neither the page nor the sheets")


def run(args: argparse.Namespace) -> None:
    if jobs.is_detached():  # it was given the command as typed, and prints to a log
        args.again, args.detach, args.json = True, False, False
    objective = open_objective(args.slug)
    where, words = take_executor(args.words)
    with judging(args.json):
        experiment = plan(
            objective, words, args.whole_only, args.solution, watcher=progress(), fit=read_fit(args)
        )
    if experiment.script and words != args.words:
        raise HdrGroupError("a script runs on this machine: leave out the executor")
    asked = describe(experiment, args.hypothesis)
    if not args.again and (record := answer_from(load_records(objective), asked)):
        print(f"Answered from the record; --again reruns it: {record.hypothesis}", file=sys.stderr)
        note_answer(objective, record)
    elif args.detach:
        detach(objective, f"run: {args.hypothesis}", args)
        return
    else:
        with INLINE if experiment.script else where.open() as executor:
            record = carry_out(objective, experiment, asked, args, executor)
    _show(objective, record, args.json)


def carry_out(
    objective: Objective,
    experiment: Experiment,
    asked: Record,
    args: argparse.Namespace,
    executor: Executor,
) -> Record:
    """As a job of the objective. A failure is recorded, and raised."""
    with jobs.working(objective, f"run: {asked.hypothesis}") as job:
        with judging(args.json):
            print(f"Run {job} on {asked.device}")
            page = not args.no_page
            record = perform(objective, experiment, asked, job, page, progress(), executor)
        if record.error:
            _show(objective, record, args.json)
            raise HdrGroupError(f"run {record.id} failed: {record.error}")
    return record


def show_evaluation(folder: Path) -> None:
    print(f"\n{summary(load_run(folder))}\nRecorded in {folder}")
    if (folder / PAGE).exists():
        print(f"Open {(folder / PAGE).resolve().as_uri()}")


def _show(objective: Objective, record: Record, as_json: bool) -> None:
    if as_json:
        print(json.dumps(asdict(record)))
    elif record.outcome == "finished" and not record.script:
        show_evaluation(folder_of(objective, record.id))
    else:
        figures = [f"{name}: {value:g}" for name, value in record.metrics.items()]
        print(*figures, f"Recorded in {folder_of(objective, record.id)}", sep="\n")
