"""What only DeepSeek Harness does: its model sets its goal, and its sessions keep their mode."""

import os
from pathlib import Path

import pytest
from model_server import Call, HangUp, Refusal
from programs import PYTHON, on, update_goal

import hdrgroup
from hdrgroup.agents.agent import AgentSettings, Conversation, Plan, Task, Turn
from hdrgroup.agents.backends import open_agent

pytestmark = on("deepseek")


def test_the_extras_runtime_is_found_and_takes_a_model_and_an_effort(program, server, monkeypatch):
    monkeypatch.syspath_prepend(PYTHON)
    assert hdrgroup.Agent("deepseek", model="other", effort="max")("Hello.") == "Nothing to do."
    assert '"model": "other"' in server.asked[0] and '"effort": "max"' in server.asked[0]
    assert '"name": "create_goal"' not in server.asked[0]  # so one turn stays one


def test_a_goal_that_an_error_ended_is_taken_up_again(program, server, agent):
    session = agent.session()
    server.steps = [*program.begin(), "One.", Refusal(402, "unknown_error", "Insufficient Balance")]
    with pytest.raises(hdrgroup.AgentUnavailable, match="no credit"):
        session.pursue("Count to three.")
    again = update_goal("edit", objective="Count on."), update_goal("resume")
    server.steps = [Call("get_goal", {}), *again, "Two.", *program.finish(), "Three."]
    assert session.pursue("Count on.") == "Three."


def test_a_model_that_sets_no_goal_fails_the_turn(server, agent):
    with pytest.raises(hdrgroup.TurnFailed, match="set no goal: Nothing to do"):
        agent.pursue("Count to three.")


@pytest.mark.parametrize(
    ("step", "told"),
    [(Refusal(429, "rate_limit_error", "Slow."), "usage limit"), (HangUp(), "cannot reach")],
    ids=["limit", "offline"],
)
def test_an_outage_is_named(server, agent, step, told):
    server.steps = [step]
    with pytest.raises(hdrgroup.AgentUnavailable, match=told):
        agent("Hello.")


def test_a_stricter_mode_holds_for_a_conversation_that_is_continued(program, server):
    reports, write = [], program.run("echo 42 > answer")
    asking = program.run("echo 42 > answer")
    asking.arguments.update(sandbox_permissions="danger-full-access", justification="To write.")
    plan = Call("todo_write", {"todos": [{"content": "Write it", "status": "pending"}]})
    server.steps = ["Hello.", plan, write, asking, "I may not."]
    for mode in ("danger-full-access", "read-only"):
        known = next((each.id for each in reports if isinstance(each, Conversation)), None)
        turn = Turn("Go on.", Path.cwd(), os.environ, reports.append, conversation=known)
        open_agent(AgentSettings("deepseek", "", program.command, mode)).take(turn)
    assert "[denied]" in str(reports) and not Path("answer").exists()
    assert Plan((Task("Write it", False),)) in reports
