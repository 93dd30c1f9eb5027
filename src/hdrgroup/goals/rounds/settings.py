"""The settings of rounds, and of each role. `configs/rounds/default.yaml` explains them."""

import math
from dataclasses import asdict, dataclass, field, replace

from hdrgroup.agents.agent import AgentSettings
from hdrgroup.config import CONFIGS
from hdrgroup.errors import HdrGroupError
from hdrgroup.objectives.workspace import read_page

PROMPTS = CONFIGS / "rounds/prompts"
MOST_HYPOTHESES = 32


@dataclass(frozen=True)
class TurnBudgets:
    minutes: float = 15.0
    tokens: int | None = None
    cost_usd: float | None = None

    def __post_init__(self) -> None:
        for name, limit in asdict(self).items():
            if limit is not None and not 0 < limit < math.inf:
                raise HdrGroupError(f"bad setting: a role's budgets.{name} must be above 0")


@dataclass(frozen=True)
class Role:
    agent: AgentSettings = field(default_factory=AgentSettings)
    budgets: TurnBudgets = field(default_factory=TurnBudgets)
    prompt: str = ""

    def agent_in(self, run: AgentSettings) -> AgentSettings:
        """What it leaves empty comes from the run's agent, unless that is another backend."""
        if self.agent.name not in ("", run.name):
            return self.agent
        return replace(run, **{key: own for key, own in asdict(self.agent).items() if own})

    def instructions(self) -> str:
        path = PROMPTS / self.prompt
        if not (path.is_file() and (text := read_page(path).strip())):
            raise HdrGroupError(f"there is no prompt in {path}: write one, or name another file")
        return text


@dataclass(frozen=True)
class RoundSettings:
    hypotheses: int = 3
    patience: int = 3
    tests: str = "python -m pytest -x -q"
    timings: int = 5
    review: bool = True
    research: bool = True
    planner: Role = field(default_factory=Role)
    worker: Role = field(default_factory=Role)
    reviewer: Role = field(default_factory=Role)
    triage: Role = field(default_factory=Role)
    researcher: Role = field(default_factory=Role)
    synthesis: Role = field(default_factory=Role)

    def __post_init__(self) -> None:
        if not 1 <= self.hypotheses <= MOST_HYPOTHESES:
            raise HdrGroupError(f"bad setting: rounds.hypotheses is from 1 to {MOST_HYPOTHESES}")
        if self.patience < 1:
            raise HdrGroupError("bad setting: rounds.patience must be above 0")
        if self.timings < 0:
            raise HdrGroupError("bad setting: rounds.timings must be 0 or more")
        if not self.tests.strip():
            raise HdrGroupError("bad setting: rounds.tests must be a command, such as `make test`")

    @property
    def roles(self) -> dict[str, Role]:
        """Those that are switched on."""
        on = {"reviewer": self.review, "researcher": self.research}
        everyone = {name: role for name, role in vars(self).items() if isinstance(role, Role)}
        return {name: role for name, role in everyone.items() if on.get(name, True)}
