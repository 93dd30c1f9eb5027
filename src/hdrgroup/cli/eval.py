"""`hdrgroup eval`: check the gates, and show every miss."""

import argparse
import sys
import traceback
from contextlib import redirect_stdout
from pathlib import Path

from hdrgroup.api import choose_device
from hdrgroup.cli.console import add_json
from hdrgroup.cli.progress import counting, progress
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluate import evaluate, load_eval_config
from hdrgroup.evaluation.results import Run
from hdrgroup.evaluation.runs import PAGE, runs_folder, to_json
from hdrgroup.evaluation.summary import summary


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
        default="baseline",
        metavar="SLUG",
        help="save the run under this objective (default: %(default)s)",
    )
    where.add_argument(
        "--out", type=Path, metavar="DIR", help="save the run in this folder instead"
    )


def run(args: argparse.Namespace) -> int:
    out = args.out or runs_folder(args.objective)
    try:
        with redirect_stdout(sys.stderr if args.json else sys.stdout):
            result = _evaluate(args, out)
    except (HdrGroupError, OSError):
        raise
    except Exception:  # Python would exit with 1, which here means that a gate failed
        traceback.print_exc()
        return 2
    if args.json:
        print(to_json(result))
    else:
        print(f"\n{summary(result)}\nSaved in {out / result.id}")
        if (page := out / result.id / PAGE).exists():
            print(f"Open {page.resolve().as_uri()}")
    return 1 if result.passed is False else 0


def _evaluate(args: argparse.Namespace, out: Path) -> Run:
    overrides = [word for word in args.words if word.startswith("~") or "=" in word]
    overrides = [word for word in overrides if not Path(word).is_dir()]
    datasets = [Path(word) for word in args.words if word not in overrides]
    settings, gates = load_eval_config(overrides)
    if not args.solution:
        print(choose_device(settings))
    if not datasets:
        with counting(f"render {settings.dataset.folder}") as on_progress:
            datasets = [settings.dataset.ready(on_progress)]
    return evaluate(
        settings,
        datasets,
        gates,
        out,
        solution=args.solution,
        sealed=args.sealed,
        whole_only=args.whole_only,
        page=not args.no_page,
        watcher=progress(),
        counting=counting,
    )
