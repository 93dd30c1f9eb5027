"""`hdrgroup.Agent`, on the real programs."""

import asyncio
import os
from pathlib import Path

import psutil
import pytest
from model_server import Refusal
from programs import ALL, on

import hdrgroup
from hdrgroup.agents.agent import AgentSettings, Conversation, Turn
from hdrgroup.agents.backends import open_agent


def counted(agent):
    return agent.usage.tokens, agent.usage.cached_tokens


def last_words(program, before, closing):
    """Kimi Code may exit as soon as its goal is met, without its closing message."""
    return (before, closing) if program.name == "kimi" else (closing,)


def take(program, mode=None, **fields):
    """One turn of the backend itself, and what it reported."""
    reports, environment = [], os.environ
    settings = AgentSettings(program.name, "", program.command, mode or program.mode)
    turn = Turn("Go on.", Path.cwd(), environment, reports.append, **fields)
    return open_agent(settings).take(turn), reports


@pytest.mark.tape("session")
@on(*ALL)
def test_a_refused_stop_goes_on_in_the_same_conversation(program, server, agent):
    server.steps = ["Nothing to do.", program.run("echo 42 > answer"), "- [x] Write it"]
    seen = []

    def insist(answer, again):
        seen.append((answer, again))
        return None if Path("answer").exists() else "There is no answer yet."

    with agent.on_stop(insist):
        assert agent("Write the answer.") == "- [x] Write it"
    assert seen == [("Nothing to do.", 0), ("- [x] Write it", 1)]
    for said in ("Write the answer.", "Nothing to do.", "There is no answer yet."):
        assert said in server.asked[-1]
    if program.name in ("opencode", "mimo"):  # they keep no count for a conversation's title
        assert agent.usage.tokens == server.tokens - server.aside_tokens
    else:
        assert counted(agent) == (server.tokens, server.cached_tokens)


@pytest.mark.tape("goal")
@on("claude", "codex", "deepseek", "kimi")
def test_a_native_goal_is_followed_through_its_turns(program, server, agent, verdicts):
    settings = {path: path.read_bytes() for path in Path.home().rglob("*.toml")}
    server.steps = ["Hello.", *program.begin(), "One.", "Two.", *program.finish(), "Three."]
    verdicts(False, False, True)
    session = agent.session()
    assert session("Say hello.") == "Hello."
    assert session.pursue("Count to three.") in last_words(program, "Two.", "Three.")
    assert "Count to three." in server.asked[-1] and "Say hello." in server.asked[-1]
    server.steps = ["Goodbye."]
    assert session("Say goodbye.") == "Goodbye."
    assert "Two." in server.asked[-1]
    if program.name != "kimi":
        assert counted(agent) == (server.tokens, server.cached_tokens)
    else:  # it may exit as its closing message arrives
        assert 0 <= server.tokens - agent.usage.tokens < 200
    assert settings == {path: path.read_bytes() for path in Path.home().rglob("*.toml")}
    assert not (Path.home() / ".claude/settings.json").exists()


@on("claude", "codex", "deepseek", "kimi")
def test_a_long_goal_is_not_cut_short_and_another_can_follow(program, server, agent, verdicts):
    rounds = [step for n in range(12) for step in (program.run(f"touch f{n}"), f"Made {n}.")]
    server.steps = [*program.begin(), *rounds, *program.finish(), "All made."]
    verdicts(*[False] * 12, True)
    session = agent.session()
    assert session.pursue("Make twelve files.") in last_words(program, "Made 11.", "All made.")
    server.steps = [*program.begin(), *program.finish(), "Again."]
    assert session.pursue("Once more.") == "Again."


@on("claude", "codex", "deepseek", "kimi")
def test_a_cancelled_goal_leaves_no_process_and_no_goal(program, server, agent, verdicts):
    server.steps = [*program.begin(), program.run("touch began; tail -f began")]
    verdicts(False)
    session, before = agent.session(), set(psutil.pids())

    async def cancel():
        pursuit = asyncio.create_task(session.apursue("Never end."))
        while not (Path("began").exists() or pursuit.done()):
            await asyncio.sleep(0.05)
        pursuit.cancel()
        await pursuit

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    left = [psutil.Process(pid) for pid in set(psutil.pids()) - before]
    assert [each for each in left if each.status() != psutil.STATUS_ZOMBIE] == []
    server.steps, asked = ["Just this."], len(server.asked)
    assert (session("One thing."), len(server.asked)) == ("Just this.", asked + 1)


@pytest.mark.tape("login")
@on(*ALL)
def test_a_failed_login_is_named(server, agent):
    server.steps = [Refusal(401, "authentication_error", "invalid x-api-key")]
    with pytest.raises(hdrgroup.AgentUnavailable, match="cannot log in"):
        agent("Hello.", suppress=True)


@pytest.mark.tape("limit")
@on("claude", "codex")
def test_a_rate_limit_ends_a_goal_and_is_named(server, agent):
    server.steps = [Refusal(429, "rate_limit_error", "Slow down.")]
    with pytest.raises(hdrgroup.AgentUnavailable, match="rate or usage limit"):
        agent.pursue("Count to three.", suppress=True)


@pytest.mark.tape("failure")
@on("claude", "codex", "kimi")
def test_a_failed_turn_ends_a_goal(server, agent):
    server.steps = [Refusal(400, "invalid_request_error", "That was malformed.")]
    with pytest.raises(hdrgroup.TurnFailed, match="That was malformed"):
        agent.pursue("Count to three.")


@on("claude", "codex")
def test_a_program_that_was_never_logged_in_says_so(agent, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN")
    settings = Path.home() / ".codex/config.toml"
    settings.write_text(
        settings.read_text().replace('env_key = "SCRIPTED"', "requires_openai_auth = true")
    )
    with pytest.raises(hdrgroup.AgentUnavailable, match=r"cannot log in.*Not logged in"):
        agent("Hello.")


@pytest.mark.tape("lost")
@on(*ALL)
def test_a_lost_conversation_is_begun_again(program, server, caplog):
    answer, reports = take(program, conversation="of-another-program")
    assert answer == "Nothing to do." and "a new conversation begins" in caplog.text
    assert [each.id for each in reports if isinstance(each, Conversation)] != ["of-another-program"]


@on("claude", "codex", "kimi")
def test_a_goal_too_can_begin_again(program, server, verdicts, caplog):
    server.steps = ["One.", *program.finish(), "One."]
    verdicts(True)
    agent = open_agent(AgentSettings(program.name, "", program.command, program.mode))
    assert agent.pursue(Turn("Say one.", Path.cwd(), os.environ, conversation="lost")) == "One."
    assert "a new conversation begins" in caplog.text


@pytest.mark.tape("denied")
@on("claude", "codex", "kimi")
def test_what_the_mode_does_not_allow_is_denied(program, server):
    step = program.run("echo 42 > answer")
    if program.name == "codex":
        step.arguments.update(sandbox_permissions="require_escalated", justification="To write.")
    server.steps = [step, "I may not."]
    mode = {"claude": "manual", "codex": "read-only", "kimi": "default"}[program.name]
    answer, reports = take(program, mode)
    assert answer == "I may not." and "[denied]" in str(reports)
    assert not Path("answer").exists()


@on("claude", "codex")
def test_the_prompt_is_handed_back_after_a_compaction(program, server, tmp_path):
    reminder = tmp_path / "the prompt.md"
    reminder.write_text("Remember the gates.")
    server.steps = [program.run("true", crowded=True), "A summary.", "Done."]
    if program.name == "codex":  # its summary is an aside
        server.steps[1] = program.run("true")
    answer, reports = take(program, reminder=reminder)
    assert (
        answer == "Done." and sum(getattr(each, "tokens", 0) for each in reports) == server.tokens
    )
    assert (
        "Remember the gates." not in server.asked[0] and "Remember the gates." in server.asked[-1]
    )


@on("claude", "codex", "opencode", "mimo", "pi")
def test_the_model_can_be_chosen(program, server):
    model = "other" if program.name in ("claude", "codex") else "s/other"
    hdrgroup.Agent(program.name, command=program.command, model=model)("Hello.")
    assert '"model": "other"' in server.asked[0]


@on("claude")
def test_a_goal_that_claude_code_refuses_is_an_error(server, agent):
    Path(".claude").mkdir()
    Path(".claude/settings.json").write_text('{"disableAllHooks": true}')
    with pytest.raises(hdrgroup.AgentUnavailable, match="hooks are restricted"):
        agent.pursue("Count to three.")


@on("kimi", "opencode", "mimo", "pi")
def test_an_error_that_acp_would_hide_fails_the_turn(server, agent):
    server.steps = [Refusal(400, "invalid_request_error", "That was malformed.")]
    with pytest.raises(hdrgroup.TurnFailed, match="That was malformed"):
        agent("Hello.")


@on("kimi", "pi")
def test_the_thinking_can_be_turned_off(program, server):
    for effort in ("", "off"):
        hdrgroup.Agent(program.name, command=program.command, effort=effort)("Hello.")
    assert ['"thinking": {"type": "disabled"}' in each for each in server.asked] == [False, True]


@on("claude", "codex")
def test_the_effort_can_be_chosen(program, server):
    session = hdrgroup.Agent(program.name, command=program.command, effort="low").session()
    session("Hello."), session("Again.")
    assert all('"effort": "low"' in each for each in server.asked)
