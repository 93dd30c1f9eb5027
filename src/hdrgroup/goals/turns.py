"""One turn of one agent: within the budgets, and on the record."""

import time
from collections import deque
from pathlib import Path

from hdrgroup import files
from hdrgroup.agents.agent import Agent, Conversation, Plan, Report, Said, Turn, Usage
from hdrgroup.goals import events
from hdrgroup.goals.budgets import OverBudget, exhausted
from hdrgroup.goals.session import Session
from hdrgroup.processes import Tick
from hdrgroup.redaction import redact

EXECUTOR = "executor"
RECORDED_CHARACTERS = 4000


def take_turn(
    session: Session,
    agent: Agent,
    prompt: str,
    *,
    role: str = EXECUTOR,
    workspace: Path | None = None,
    conversation: str | None = None,
    tick: Tick | None = None,
) -> str:
    """The agent's answer. Whatever ends the turn early is recorded, and raised again.

    A `tick` stands in for the session's, which it should call.
    """
    workspace = workspace or session.run.workspace
    with session.lock:
        if reason := exhausted(session.state.gauges()):
            raise OverBudget(reason)
        number = session.state.turns + 1
        session.record(events.TurnStarted(number, role, prompt))
    reminder = session.run.folder.absolute() / f"prompt-{number}.md"
    files.write_text(reminder, redact(prompt))
    said: deque[str] = deque(maxlen=100)
    reports: list[Usage] = []

    def report(news: Report) -> None:
        match news:
            case Said(text):
                said.append(text)
                session.listener(text)
            case Usage():
                reports.append(news)
                session.record(events.Spent(number, role, news))
            case Plan(tasks):
                session.record(events.Planned(role, tasks))
            case Conversation():
                session.record(events.Connected(role, news))

    environment, tick = session.environment(workspace), tick or session.tick
    turn = Turn(prompt, workspace, environment, report, tick, conversation, reminder)
    began, answer, error = time.monotonic(), None, None
    try:
        answer = agent.take(turn)
        return answer
    except BaseException as raised:
        error = str(raised) or "interrupted"
        raise
    finally:
        unknown = tuple(
            name
            for name in ("tokens", "cost_usd")
            if error or not reports or any(getattr(each, name) is None for each in reports)
        )
        end = redact(answer or "\n".join(said))[-RECORDED_CHARACTERS:]
        seconds = round(time.monotonic() - began, 2)
        session.record(events.TurnEnded(number, role, seconds, end, error, unknown))
        reminder.unlink(missing_ok=True)
