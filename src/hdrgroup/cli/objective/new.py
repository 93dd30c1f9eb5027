"""`hdrgroup objective new`: scaffold an objective."""

import argparse
import logging
from pathlib import Path

from hdrgroup.cli.objective import add_slug
from hdrgroup.evaluation.evaluate import load_eval_config
from hdrgroup.objectives.scaffold import AIM, scaffold
from hdrgroup.objectives.workspace import Objective

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_slug(parser)
    parser.add_argument("--goal", default=AIM, metavar="TEXT", help="the outcome, in a sentence")
    parser.add_argument(
        "--data",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="a data set that the gates must hold on; may be repeated (default: a rendered one)",
    )


def run(args: argparse.Namespace) -> None:
    objective = Objective(args.slug, Path())
    _, gates = load_eval_config()
    scaffold(objective, gates, args.data, args.goal)
    for folder in args.data:
        if not folder.is_dir():
            log.warning("%s does not exist yet: make it before the first run", folder)
    print(f"Made {objective.folder}. Edit {objective.goal_file}, then paste what this prints:")
    print(f"  hdrgroup objective prompt {objective.slug}")
