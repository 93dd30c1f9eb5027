"""`goal run --native`: each turn is the agent's own goal, set again while a check is unmet."""

from dataclasses import dataclass, replace

from hdrgroup.agents.agent import LONGEST_OBJECTIVE, Turn
from hdrgroup.agents.backends import open_pursuer
from hdrgroup.goals.prompt import unmet
from hdrgroup.goals.session import GoalSession

NATIVE = "native"

_OPENING = "Read {brief} first, and keep to it: it has the whole goal, its budgets and its rules."
_MEASURE = "`hdrgroup objective status {slug} --measure --keep-sealed` measures the criteria. \
Leaving a detached experiment running also ends this goal, as it is set again afterwards."


@dataclass(frozen=True)
class Pursuit:
    """The prompt is too long for a goal, so the goal names the file that holds it."""

    session: GoalSession

    def take(self, turn: Turn) -> str:
        session = self.session
        objective, assessed = session.run.objective, session.state.assessed
        assert assessed
        parts = [_OPENING.format(brief=turn.reminder)]
        parts += [_MEASURE.format(slug=objective.slug)] if objective else []
        parts += [aim.text for aim in session.aims() if aim.text]
        goal = "\n\n".join([*parts, f"The goal is met once all of these hold:\n{unmet(assessed)}"])
        pursuer = open_pursuer(session.settings.agent)
        return pursuer.pursue(replace(turn, prompt=goal[:LONGEST_OBJECTIVE]))
