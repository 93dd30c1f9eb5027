"""`hdrgroup eval`: check the gates, and show every miss."""

import argparse
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from hdrgroup.api import choose_device
from hdrgroup.cli.console import add_json
from hdrgroup.cli.progress import counting, progress
from hdrgroup.config import take_executor
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluate import evaluate, load_eval_config
from hdrgroup.evaluation.results import Run
from hdrgroup.evaluation.runs import PAGE, to_json
from hdrgroup.evaluation.summary import summary
from hdrgroup.executors import Executor
from hdrgroup.objectives.criteria import gates_by_dataset
from hdrgroup.objectives.goal import load_goal
from hdrgroup.objectives.workspace import BASELINE, Objective, open_objective


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs="*",
        default=[],
        metavar="DIR|key=value",
        help="a labelled data set (default: a rendered one), or a setting",
    )
    add_json(parser)
    parser.add_argument(
        "--solution", type=Path, metavar="FILE.py", help="score this program's group_images instead"
    )
    for flag, meaning in {
        "--sealed": "spend one use of the sealed part, and show only its score",
        "--whole-only": "make no draws, and so check none of their gates",
        "--no-page": "draw neither the page nor the sheets",
    }.items():
        parser.add_argument(flag, action="store_true", help=meaning)
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--objective",
        metavar="SLUG",
        help="use this objective's gates and data sets, and save the run under it",
    )
    where.add_argument(
        "--out", type=Path, metavar="DIR", help="save the run in this folder instead"
    )


def run(args: argparse.Namespace) -> int:
    objective = open_objective(args.objective) if args.objective else None
    out = args.out or (objective or Objective(BASELINE, Path())).artifacts / "runs"
    where, args.words = take_executor(args.words)
    with judging(args.json), where.open() as executor:
        result = _evaluate(args, objective, out, executor)
    if args.json:
        print(to_json(result))
    else:
        print(f"\n{summary(result)}\nSaved in {out / result.id}")
        if (page := out / result.id / PAGE).exists():
            print(f"Open {page.resolve().as_uri()}")
    return 1 if result.passed is False else 0


@contextmanager
def judging(json: bool) -> Iterator[None]:
    """Keep progress out of JSON, and a crash from exiting with 1, which means a failed gate."""
    try:
        with redirect_stdout(sys.stderr if json else sys.stdout):
            yield
    except (HdrGroupError, OSError):
        raise
    except Exception as error:
        traceback.print_exc()
        raise HdrGroupError("the evaluation crashed, as shown above") from error


def _evaluate(
    args: argparse.Namespace, objective: Objective | None, out: Path, executor: Executor
) -> Run:
    overrides = [word for word in args.words if word.startswith("~") or "=" in word]
    overrides = [word for word in overrides if not Path(word).is_dir()]
    datasets = [Path(word) for word in args.words if word not in overrides]
    settings, gates = load_eval_config(overrides)
    if not args.solution:
        print(choose_device(settings))
    if objective:
        if load_goal(objective).scores and any(re.match(r"[+~]*gates\b", w) for w in overrides):
            raise HdrGroupError(f"the gates of {objective.goal_file} win: change them there")
        plan = gates_by_dataset(
            objective, settings, gates, datasets, sealed=args.sealed, counting=counting
        )
    else:
        with counting(f"render {settings.dataset.folder}") as on_progress:
            plan = dict.fromkeys(datasets or [settings.dataset.ready(on_progress)], gates)
    return evaluate(
        settings,
        list(plan),
        plan,
        out,
        solution=args.solution,
        sealed=args.sealed,
        whole_only=args.whole_only,
        page=not args.no_page,
        watcher=progress(),
        counting=counting,
        executor=executor,
    )
