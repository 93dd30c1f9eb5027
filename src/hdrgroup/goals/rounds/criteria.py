"""What a candidate does to the goal's criteria: which it brings nearer, and which it sets back."""

from collections.abc import Sequence
from pathlib import Path

from hdrgroup.evaluation.results import Result
from hdrgroup.goals.checks import ask, run_check
from hdrgroup.goals.rounds.context import RoundContext
from hdrgroup.goals.state import standing
from hdrgroup.objectives.goal import Command, load_goal
from hdrgroup.objectives.measure import Measurement

LEAST_SHARE = 0.05  # of the way to an unmet bound. A smaller move may be a timing's noise


def commands(context: RoundContext, holding: bool) -> list[str]:
    """The goal's commands and checks that hold on the branch, or else those that do not."""
    met = {outcome.criterion for outcome in context.outcomes if outcome.met}
    lines = [each.line for each in load_goal(context.objective).commands]
    lines += [line for aim in context.session.aims() for line in aim.checks]
    return [line for line in dict.fromkeys(lines) if (str(Command(line)) in met) == holding]


def measure_criteria(context: RoundContext, folder: Path) -> tuple[Measurement, ...]:
    """In a worktree: every metric, and the commands that fail on the branch."""
    found = [run_check(context.session, line, folder) for line in commands(context, holding=False)]
    if load_goal(context.objective).metrics:
        found += ask(context.session, folder, context.relative, ["metrics"], list[Measurement])
    return tuple(found)


def moves(
    before: Sequence[Measurement], after: Sequence[Measurement]
) -> tuple[list[str], list[str]]:
    """In words: the criteria that came nearer to holding, and those that were set back."""
    known, nearer, further = {each.criterion: each for each in before}, list[str](), list[str]()
    for new in after:
        old = known.get(new.criterion, Measurement(new.criterion))
        low, high = sorted([standing(old), standing(new)])
        if high > low * (1 - LEAST_SHARE):
            words = f"`{new.criterion}` went from {_figure(old)} to {_figure(new)}"
            (nearer if standing(new) == high else further).append(words)
    return nearer, further


def nears_gates(before: Sequence[Result], after: Sequence[Result]) -> bool:
    """Whether the unmet gates lack less in sum, on data that the weights were not fitted on."""
    unseen = {each.fingerprint for each in after if not each.fitted}
    old, new = (
        sum(min(c.margin, 0) for each in side if each.fingerprint in unseen for c in each.gates)
        for side in (before, after)
    )
    return new > old


def _figure(outcome: Measurement) -> str:
    return outcome.figure or {True: "met", False: "unmet", None: "unmeasured"}[outcome.met]
