"""Sums up a run's ledger, for the objective's report."""

from collections import defaultdict
from datetime import datetime

from hdrgroup.errors import HdrGroupError
from hdrgroup.goals import events
from hdrgroup.goals.runs import GoalRun, all_runs
from hdrgroup.goals.state import Replay
from hdrgroup.objectives.report.efforts import Effort, Reading, Spending
from hdrgroup.objectives.workspace import Objective


def efforts_on(objective: Objective) -> tuple[list[Effort], list[str]]:
    """Its goal runs, and what is wrong with each whose ledger cannot be trusted."""
    efforts, unread = [], []
    for run in all_runs(objective.root):
        try:
            efforts += [_effort(run)] if run.objective == objective else []
        except HdrGroupError as error:
            unread.append(str(error))
    return efforts, unread


def _effort(run: GoalRun) -> Effort:
    live, entries = run.is_live(), run.ledger().read().entries
    replay = Replay()
    for entry in entries[:1]:
        replay(entry)
    state, readings = replay.state, []
    times = [datetime.fromisoformat(entry["time"]) for entry in entries]
    roles: dict[str, Spending] = defaultdict(Spending)
    unfinished = {}  # each such turn's role
    for time, entry in zip(times[1:], entries[1:], strict=True):
        match event := state.apply(entry):
            case events.TurnStarted(turn, role):
                roles[role].turns += 1
                unfinished[turn] = role
            case events.Spent(_, role, usage):
                roles[role].tokens += usage.tokens or 0
                roles[role].cached_tokens += usage.cached_tokens or 0
                roles[role].cost_usd += usage.cost_usd or 0
                roles[role].unknown |= {"tokens"} if usage.tokens is None else set()
                roles[role].unknown |= {"cost_usd"} if usage.cost_usd is None else set()
            case events.TurnEnded(turn, role, seconds):
                roles[role].seconds += seconds
                roles[role].unknown.update(event.unknown)
                del unfinished[turn]
            case events.Assessed(outcomes=outcomes) if outcomes:
                minutes = (state.seconds + time.timestamp() - state.metered_at) / 60
                readings.append(Reading(time, minutes, state.tokens.total(), outcomes))
    for role in unfinished.values():
        roles[role].unknown |= {"tokens", "cost_usd"}

    agent = state.request.settings.agent
    tried = [(one, each) for one in state.rounds for each in one.candidates.values()]
    return Effort(
        id=run.id,
        mode=state.request.mode,
        agent=f"{agent.name} {agent.model}".strip(),
        ending=state.ended.ending if state.ended else "running" if live else "crashed",
        reason=state.ended.reason if state.ended else "",
        span=(times[0], times[-1]),
        minutes=state.seconds / 60,
        roles=dict(roles),
        readings=readings,
        archive=run.archive,
        rounds={each.record: one.number for one, each in tried},
        reviews={
            each.record: advice.text
            for one, each in tried
            if (advice := one.advice.get(f"reviewer {each.number}"))
        },
    )
