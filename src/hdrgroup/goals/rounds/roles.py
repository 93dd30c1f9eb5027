"""One turn of one role: its own agent and budget, within those of the run."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import msgspec

from hdrgroup.agents.agent import Backend, Report, Said, Turn, TurnFailed, Usage
from hdrgroup.agents.backends import open_agent
from hdrgroup.errors import HdrGroupError
from hdrgroup.goals.answers import read_answer
from hdrgroup.goals.budgets import Gauge, OverBudget, exhausted
from hdrgroup.goals.rounds.settings import TurnBudgets
from hdrgroup.goals.session import GoalSession
from hdrgroup.goals.settings import GoalSettings
from hdrgroup.goals.turns import take_turn
from hdrgroup.processes.tree import ProcessTree

T = TypeVar("T", bound=msgspec.Struct)


def check_roles(settings: GoalSettings) -> None:
    for name, role in settings.rounds.roles.items():
        try:
            role.instructions()
            open_agent(role.agent_in(settings.agent))
        except HdrGroupError as error:
            raise HdrGroupError(f"rounds.{name}: {error}") from error


def ask(session: GoalSession, speaker: str, folder: Path, task: str) -> str:
    """The answer of a speaker such as `worker 2`. Any budget that ends it raises `TurnFailed`."""
    name = speaker.split()[0]
    role = session.settings.rounds.roles[name]
    backend = open_agent(role.agent_in(session.settings.agent))
    notes = session.run.state_dir / "sessions" / speaker
    agent = _RoleAgent(backend, name, speaker, role.budgets, notes)
    prompt = f"{role.instructions()}\n\n{task}\n"
    try:
        return take_turn(session, agent, prompt, role=name, workspace=folder)
    except OverBudget as error:
        raise TurnFailed(str(error)) from error


def ask_for(session: GoalSession, speaker: str, folder: Path, task: str, kind: type[T]) -> T:
    """The same, for an answer that ends in JSON. One that does not is asked for once more."""
    if (found := read_answer(ask(session, speaker, folder, task), kind)) is None:
        again = f"{task}\n\nYour last answer had no such object, so none of it could be used."
        found = read_answer(ask(session, speaker, folder, again), kind)
    if found is None:
        raise TurnFailed("neither of its answers ended in the JSON that was asked for")
    return found


@dataclass
class _RoleAgent:
    """An agent in a role. Nothing that it starts outlives its turn, as its worktree does not."""

    agent: Backend
    role: str
    speaker: str
    budgets: TurnBudgets
    notes: Path  # for its process tree
    used: list[Usage] = field(default_factory=list)
    seconds: float = 0.0  # before an outage, the wait for which is not counted

    def take(self, turn: Turn) -> str:
        tree, began = ProcessTree(notes=str(self.notes)), time.monotonic() - self.seconds

        def report(news: Report) -> None:
            if isinstance(news, Usage):
                self.used.append(news)
            elif isinstance(news, Said):
                news = Said(f"{self.speaker}: {news.text}")
            turn.report(news)

        def tick() -> None:
            turn.tick()
            if reason := exhausted(self._gauges((time.monotonic() - began) / 60)):
                raise TurnFailed(f"rounds.{self.role}.{reason}")

        environment = {**turn.environment, **tree.environment, "HDRGROUP_ROLE": self.role}
        try:
            return self.agent.take(replace(turn, environment=environment, report=report, tick=tick))
        finally:
            self.seconds = time.monotonic() - began
            tree.end()

    def _gauges(self, minutes: float) -> list[Gauge]:
        return [
            Gauge("minutes", self.budgets.minutes, minutes),
            Gauge("tokens", self.budgets.tokens, sum(each.tokens or 0 for each in self.used)),
            Gauge("cost_usd", self.budgets.cost_usd, sum(each.cost_usd or 0 for each in self.used)),
        ]
