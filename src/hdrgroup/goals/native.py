"""`goal run --native`: each turn is the agent's own goal, set again while a check is unmet."""

from contextlib import suppress
from dataclasses import dataclass, replace

from hdrgroup.agents.agent import LONGEST_OBJECTIVE, Pursuer, Turn, TurnFailed
from hdrgroup.agents.backends import open_pursuer
from hdrgroup.goals.prompt import turn_prompt, unmet
from hdrgroup.goals.session import Session
from hdrgroup.goals.turns import EXECUTOR, take_turn

NATIVE = "native"

_OPENING = "Read {brief} first, and keep to it: it has the whole goal, its budgets and its rules."
_MEASURE = "`hdrgroup objective status {slug} --measure --keep-sealed` measures the criteria. \
Leaving a detached experiment running also ends this goal, as it is set again afterwards."


@dataclass(frozen=True)
class _Pursuit:
    """The prompt is too long for a goal, so the goal names the file that holds it."""

    pursuer: Pursuer
    wanted: str

    def take(self, turn: Turn) -> str:
        objective = f"{_OPENING.format(brief=turn.reminder)}\n\n{self.wanted}"
        return self.pursuer.pursue(replace(turn, prompt=objective[:LONGEST_OBJECTIVE]))


def native_goal(session: Session) -> None:
    known = session.state.conversations.get(EXECUTOR)
    agent = _Pursuit(open_pursuer(session.settings.agent), _wanted(session))
    with suppress(TurnFailed):  # it is on record, and what it did is assessed all the same
        take_turn(session, agent, turn_prompt(session), conversation=known.id if known else None)


def _wanted(session: Session) -> str:
    objective, assessed = session.run.objective, session.state.assessed
    assert assessed
    parts = [_MEASURE.format(slug=objective.slug)] if objective else []
    parts += [aim.text for aim in session.aims() if aim.text]
    return "\n\n".join([*parts, f"The goal is met once all of these hold:\n{unmet(assessed)}"])
