"""The goal loop: assess, stop if there is a reason to, let the agent work, and again."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile

from hdrgroup.agents.agent import TurnFailed
from hdrgroup.agents.backends import open_agent
from hdrgroup.goals.assess import assess
from hdrgroup.goals.budgets import OverBudget, exhausted
from hdrgroup.goals.events import Assessed, Ended, Waiting
from hdrgroup.goals.native import NATIVE, native_goal
from hdrgroup.goals.notify import notify
from hdrgroup.goals.prompt import turn_prompt
from hdrgroup.goals.rounds import ROUNDS
from hdrgroup.goals.rounds.round import one_round
from hdrgroup.goals.session import Session, Stopped
from hdrgroup.goals.turns import EXECUTOR, take_turn
from hdrgroup.processes.awake import awake
from hdrgroup.processes.sessions import noted_sessions

SECONDS_BETWEEN_LOOKS = 0.5  # at the jobs that it waits for

log = logging.getLogger(__name__)


def one_turn(session: Session) -> None:
    known = session.state.conversations.get(EXECUTOR)
    agent, conversation = open_agent(session.settings.agent), known.id if known else None
    with suppress(TurnFailed):  # it is on record, and what it did is assessed all the same
        take_turn(session, agent, turn_prompt(session), conversation=conversation)


# Ways of working. Each is the step between two assessments, and takes at least one turn.
MODES: dict[str, Callable[[Session], None]] = {
    "turns": one_turn,
    NATIVE: native_goal,
    ROUNDS: one_round,
}


def pursue(session: Session) -> Ended:
    """However it ends, that is recorded, and no process of the run is left."""
    ended = Ended("stopped", "interrupted")
    try:
        with awake():
            ended = _loop(session, MODES[session.spec.request.mode])
    except Stopped:
        ended = Ended("stopped", "as asked")
    except Exception as error:
        ended = Ended("stopped", str(error))
        raise
    finally:
        session.spec.tree.end()
        session.patient &= ended.ending != "stopped"
        try:
            session.meter()
            session.record(ended)
        finally:
            notify(session, ended)
    return ended


def wait_for_jobs(session: Session) -> None:
    while True:
        jobs = tuple(job.id for job in session.run.jobs())
        if jobs != session.state.jobs:
            session.record(Waiting(jobs))
        if not jobs:
            return
        session.tick()
        time.sleep(SECONDS_BETWEEN_LOOKS)


def _loop(session: Session, step: Callable[[Session], None]) -> Ended:
    session.meter()
    while True:
        with suppress(OverBudget):
            wait_for_jobs(session)
        noted_sessions(session.spec.tree.notes)  # which forgets those that are over
        aims = session.aims()
        assessed = assess(session)
        session.meter()
        if assessed.verdict == "satisfied" and session.aims() != aims:
            continue  # a sub-goal came in meanwhile
        if ended := _ending(session, assessed):
            return ended
        with suppress(OverBudget):  # an interrupted turn is assessed too
            step(session)


def _ending(session: Session, assessed: Assessed) -> Ended | None:
    state = session.state
    if assessed.verdict == "satisfied" and not (state.turns or session.run.objective):
        log.warning("the checks hold before any work, so they cannot tell when it is done")
    elif assessed.verdict != "continue":
        return Ended(assessed.verdict, assessed.reason)
    if state.rounds and not state.rounds[-1].ended:
        return None  # what it has built is still to be judged
    if reason := exhausted(state.gauges()):
        return Ended("exhausted", reason)
    idle, patience, steps = state.turns - state.improved_at, session.settings.patience, "turns"
    if session.spec.request.mode == ROUNDS:
        since = [
            each for each in state.rounds if each.ended and each.ended.turn > state.improved_at
        ]
        idle = len([*takewhile(lambda each: not each.at("kept"), reversed(since))])
        patience, steps = session.settings.rounds.patience, "rounds"
    if idle >= patience:
        faults = [f"the planner failed: {each.fault}; " for each in state.rounds[-1:] if each.fault]
        why = f"no measured improvement in {idle} {steps}; {''.join(faults)}{assessed.reason}"
        return Ended("stalled", why)
    return None
