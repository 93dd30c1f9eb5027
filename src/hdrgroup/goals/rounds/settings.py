"""The settings of rounds, and of each role."""

from dataclasses import asdict, dataclass, field, replace

from hdrgroup.agents.agent import AgentSettings
from hdrgroup.config import CONFIGS
from hdrgroup.errors import HdrGroupError, require
from hdrgroup.goals.budgets import Budgets
from hdrgroup.objectives.workspace import read_page

PROMPTS = CONFIGS / "rounds/prompts"
MOST_HYPOTHESES = 32


@dataclass(frozen=True)
class TurnBudgets:
    minutes: float = 15.0  # for one turn
    tokens: int | None = None  # for one turn; null is no limit
    cost_usd: float | None = None  # for one turn; null is no limit

    def __post_init__(self) -> None:
        Budgets(**asdict(self))  # which checks them


@dataclass(frozen=True)
class Role:
    agent: AgentSettings = field(default_factory=AgentSettings)
    budgets: TurnBudgets = field(default_factory=TurnBudgets)
    prompt: str = ""  # a file in configs/rounds/prompts/, or an absolute path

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
    hypotheses: int = 3  # in a round, and so the workers at a time
    patience: int = 3  # rounds in a row with nothing kept
    tests: str = "python -m pytest -x -q"  # must pass in a candidate's worktree
    timings: int = 5  # pairs of timings that must agree for a tie to be faster; 0 times nothing
    review: bool = True  # whether a reviewer looks at each candidate's misses
    research: bool = True  # whether researchers answer triage's questions
    planner: Role = Role(budgets=TurnBudgets(15.0, 500_000), prompt="planner.md")
    worker: Role = Role(budgets=TurnBudgets(90.0, 3_000_000), prompt="worker.md")
    reviewer: Role = Role(budgets=TurnBudgets(15.0, 500_000), prompt="reviewer.md")
    triage: Role = Role(budgets=TurnBudgets(10.0, 300_000), prompt="triage.md")
    researcher: Role = Role(budgets=TurnBudgets(30.0, 1_000_000), prompt="researcher.md")
    synthesis: Role = Role(budgets=TurnBudgets(10.0, 300_000), prompt="synthesis.md")

    def __post_init__(self) -> None:
        most = MOST_HYPOTHESES
        require(1 <= self.hypotheses <= most, f"rounds.hypotheses is from 1 to {most}")
        require(self.patience >= 1, "rounds.patience must be above 0")
        require(self.timings >= 0, "rounds.timings must be 0 or more")
        require(bool(self.tests.strip()), "rounds.tests must be a command, such as `make test`")

    @property
    def roles(self) -> dict[str, Role]:
        """Those that are switched on."""
        on = {"reviewer": self.review, "researcher": self.research}
        everyone = {name: role for name, role in vars(self).items() if isinstance(role, Role)}
        return {name: role for name, role in everyone.items() if on.get(name, True)}
