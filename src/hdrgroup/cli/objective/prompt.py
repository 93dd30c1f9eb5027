"""`hdrgroup objective prompt`: the text to paste into an agent's `/goal`."""

import argparse

from hdrgroup.cli.objective import add_slug
from hdrgroup.errors import HdrGroupError
from hdrgroup.objectives.check import goal_problems
from hdrgroup.objectives.goal import load_goal
from hdrgroup.objectives.workspace import open_objective


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_slug(parser)


def run(args: argparse.Namespace) -> None:
    objective = open_objective(args.slug)
    if problem := next(goal_problems(objective), None):
        raise HdrGroupError(problem)
    print(load_goal(objective).text.strip())
