"""What a run was asked to do, and what stood in the workspace when it began."""

from dataclasses import dataclass

import msgspec

from hdrgroup.goals.protected import Pins
from hdrgroup.goals.settings import GoalSettings
from hdrgroup.processes.tree import ProcessTree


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
    mode: str = "turns"  # or "native", or "rounds"


class Spec(msgspec.Struct, frozen=True):
    request: Request
    pins: Pins
    snapshot: str
    tree: ProcessTree = msgspec.field(name="family")  # every process that the run starts
    own_code: bool = True  # whether the workspace's `src/hdrgroup`, if any, is what is measured
    labels: dict[str, str] = msgspec.field(default_factory=dict)
