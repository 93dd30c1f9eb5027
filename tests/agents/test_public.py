"""`hdrgroup.Agent`: what it refuses, its stop hooks, and its goals when awaited."""

import asyncio
import subprocess
import sys

import psutil
import pytest

import hdrgroup


@pytest.fixture
def echo(tmp_path):
    return hdrgroup.Agent("command", command="cat", workspace=tmp_path)


def test_the_names_load_on_first_use_and_name_their_extra():
    script = (
        "import sys, hdrgroup; assert 'hdrgroup.agents' not in sys.modules;"
        "assert not hasattr(hdrgroup, 'Agnet'); sys.modules['psutil'] = None; hdrgroup.Agent"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "HdrGroupError: agents need an extra" in done.stderr


@pytest.mark.parametrize("suppress", [False, True])
def test_a_backend_without_goals_is_not_implemented(echo, suppress):
    for agent in (echo, echo.session(), hdrgroup.Agent("opencode")):
        with pytest.raises(NotImplementedError, match="no native goals"):
            agent.pursue("Count.", suppress=suppress)
        with pytest.raises(NotImplementedError):
            asyncio.run(agent.apursue("Count.", suppress=suppress))


@pytest.mark.parametrize("suppress", [False, True])
def test_disabled_goals_are_a_runtime_error_and_turns_still_work(tape, suppress):
    tape = tape("codex", "session")
    later, alone = tape.agent(), tape.agent().session()
    earlier_session = later.session()
    later.disable_goals(), alone.disable_goals()
    for agent in (tape.agent(goals=False), later, earlier_session, alone):
        with pytest.raises(RuntimeError, match="disabled") as raised:
            agent.pursue("Count.", suppress=suppress)
        assert raised.type is RuntimeError
    assert tape.played("start") == [] and later("Hello.") == "Nothing to do."


def test_bad_input_is_refused_before_a_program_starts(tmp_path):
    mistakes = {
        "no agent 'claud'": lambda: hdrgroup.Agent("claud"),
        "needs --command": lambda: hdrgroup.Agent("acp"),
        "No closing quotation": lambda: hdrgroup.Agent("claude", command="'open"),
        "workspace-write": lambda: hdrgroup.Agent("codex", permission_mode="acceptEdits"),
        "not a folder": lambda: hdrgroup.Agent("claude", workspace=tmp_path / "absent"),
        "empty": lambda: hdrgroup.Agent("claude").pursue(" ", suppress=True),
        "at most 4,000": lambda: hdrgroup.Agent("codex").pursue("x" * 4001, suppress=True),
        "approves its own tools": lambda: hdrgroup.Agent("kimi").pursue("Count."),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(hdrgroup.HdrGroupError, match=message):
            mistake()


def test_a_flow_that_needs_goals_is_refused_before_its_first_turn(echo):
    @hdrgroup.needs_goals("worker")
    def flow(planner, worker=echo):
        plans.append(planner("Plan."))

    plans = []
    with pytest.raises(NotImplementedError):
        flow(echo)
    with pytest.raises(RuntimeError, match="disabled"):
        flow(echo, hdrgroup.Agent("claude", goals=False).session())
    flow(echo, worker=hdrgroup.Agent("claude"))
    assert plans == ["Plan."]
    with pytest.raises(TypeError, match="no argument 'wroker'"):
        hdrgroup.needs_goals("wroker")(flow)


def test_each_hook_is_told_of_its_own_refusals_and_lasts_for_its_block(echo):
    session, seen = echo.session(), []

    def refusing(name, times):
        def hook(answer, again):
            seen.append(f"{name}{again}")
            return f"No, says {name}." if again < times else None

        return hook

    with echo.on_stop(refusing("a", 2)), session.on_stop(refusing("b", 1)):
        assert session("Work.") == "Work.\n\nNo, says b."  # with no conversation, it is told all
        assert seen == ["a0", "a1", "a2", "b0", "a2", "b1"]
        assert echo("Work.") == "Work.\n\nNo, says a." and seen[6:] == ["a0", "a1", "a2"]
    assert session("Rest.") == "Rest." and echo.usage.tokens is None


def test_a_hooks_own_error_is_not_suppressed(echo):
    with pytest.raises(TypeError, match="a reason or None"), echo.on_stop(lambda *stop: True):
        echo("Work.", suppress=True)
    assert echo("Work.") == "Work."


def test_a_refusal_is_the_next_prompt_of_the_conversation(tape):
    tape = tape("claude", "session")
    agent = tape.agent()
    with agent.on_stop(lambda answer, again: None if again else "There is no answer yet."):
        assert agent("Write the answer.") == "- [x] Write it"
    assert tape.played("in") == ["Write the answer.", "There is no answer yet."]


def test_a_goal_can_be_awaited(tape):
    session = tape("codex", "goal").agent().session()
    session("Say hello.")
    assert asyncio.run(session.apursue("Count to three.")) == "Three."


def test_cancelling_a_goal_ends_its_program(tmp_path):
    command, pid = "sh -c 'echo $$ > new; mv new pid; sleep 600'", tmp_path / "pid"
    agent = hdrgroup.Agent("claude", command=command, workspace=tmp_path)

    async def cancel():
        pursuit = asyncio.create_task(agent.apursue("Never end.", suppress=True))
        while not (pid.exists() or pursuit.done()):
            await asyncio.sleep(0.02)
        pursuit.cancel()
        with pytest.raises(asyncio.CancelledError):
            await pursuit
        assert not psutil.pid_exists(int(pid.read_text()))

    asyncio.run(cancel())
