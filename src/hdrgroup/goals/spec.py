"""What a run was asked to do, and what stood in the workspace when it began."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import msgspec

from hdrgroup.goals.protected import Pins
from hdrgroup.goals.settings import GoalSettings
from hdrgroup.objectives.goal import Command, Goal, load_goal, parse_goal
from hdrgroup.objectives.workspace import Objective
from hdrgroup.processes.tree import ProcessTree

TURNS, NATIVE, ROUNDS = "turns", "native", "rounds"  # the modes of a run


@dataclass(frozen=True)
class Aim:
    """An outcome in words. If it has checks, they decide it; if not, a judge does."""

    text: str
    checks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    slug: str | None  # the objective, if there is one
    aims: tuple[Aim, ...]  # a free-text goal, or checks on top of the objective's
    settings: GoalSettings
    mode: str = TURNS


class Spec(msgspec.Struct, frozen=True):
    request: Request
    pins: Pins
    snapshot: str
    tree: ProcessTree = msgspec.field(name="family")  # every process that the run starts
    own_code: bool = True  # whether the workspace's `src/hdrgroup`, if any, is what is measured
    labels: dict[str, str] = msgspec.field(default_factory=dict)


def whole_goal(objective: Objective | None, aims: Sequence[Aim]) -> Goal:
    """The objective's goal, if there is one, with the aims as further commands and prose."""
    goal = load_goal(objective) if objective else parse_goal("")
    checks = [Command(line) for aim in aims for line in aim.checks]
    prose = [aim.text for aim in aims if not aim.checks]
    return replace(goal, criteria=(*goal.criteria, *checks), prose=(*goal.prose, *prose))
