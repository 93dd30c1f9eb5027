"""Each backend, on the events that its real program gave."""

import json
import os
import re
import shlex
import sys
import time

import psutil
import pytest

import hdrgroup
from hdrgroup.agents.agent import AgentSettings, Conversation, Plan, Task, Turn, Usage
from hdrgroup.agents.backends import open_agent
from hdrgroup.agents.program import Program
from hdrgroup.agents.rpc import connect
from hdrgroup.errors import HdrGroupError

ALL = "claude", "codex", "kimi", "opencode", "mimo", "pi"
TAPED = *ALL, "deepseek"
MODES = {"kimi": "auto", "deepseek": "workspace-write"}  # those that the tapes depend on


def take(tape, mode="", **fields):
    reports = []
    agent = open_agent(AgentSettings(tape.name, "", tape.command, mode))
    return agent.take(Turn("Go on.", tape.folder, os.environ, reports.append, **fields)), reports


@pytest.mark.parametrize("name", TAPED)
def test_a_conversation_is_resumed_and_only_new_tokens_count(tape, name):
    tape, mode = tape(name, "session"), MODES.get(name, "")
    _, first = take(tape, mode)
    (known,) = {each.id for each in first if isinstance(each, Conversation)}
    answer, second = take(tape, mode, conversation=known)

    assert answer == "- [x] Write it" and Plan((Task("Write it", True),)) in second
    resumed = tape.played("start")[1], tape.asked("thread/resume"), tape.asked("session/resume")
    assert known in str(resumed)
    used = [each for each in first + second if isinstance(each, Usage)]
    if name == "kimi":  # its log is not on the tape
        assert used == [Usage(), Usage()]
        return
    totals = sum(each.tokens for each in used), sum(each.cached_tokens for each in used)
    if name in ("opencode", "mimo"):  # one call of the four was for a title
        assert 0.7 < totals[0] / tape.served[0] < 0.8
    else:
        assert totals == tape.served


def test_kimi_codes_log_gives_a_turns_tokens_and_its_error(tape, tmp_path, monkeypatch):
    tape, now = tape("kimi", "session"), time.time() * 1000 + 60_000
    session = re.search(r"session_[\w-]{36}", str(tape.entries))[0]
    used = {"inputOther": 107, "output": 11, "inputCacheRead": 1001, "inputCacheCreation": 2}
    error = {"code": "provider.api_error", "message": "429 Slow down."}
    events = [{"type": "usage.record", "usage": used, "time": at} for at in (0, now)]
    for agent in ("main", "helper"):
        (folder := tmp_path / f"sessions/project/{session}/agents/{agent}").mkdir(parents=True)
        ending = {"type": "turn.ended", "agentId": agent, "error": error, "time": now}
        (folder / "wire.jsonl").write_text("\n".join(map(json.dumps, [*events, ending])))
    monkeypatch.setenv("KIMI_CODE_HOME", str(tmp_path))
    agent = tape.agent()
    with pytest.raises(hdrgroup.AgentUnavailable, match="rate or usage limit"):
        agent("Go on.")
    assert agent.usage == Usage(240, 2002)


def test_claude_codes_cost_is_that_of_each_turn(tape):
    tape = tape("claude", "session")
    agent = tape.agent()
    agent("One."), agent("Two.")
    total = [e["out"] for e in tape.entries if e.get("out", {}).get("type") == "result"][-1]
    assert agent.usage.cost_usd == pytest.approx(total["total_cost_usd"])


def test_claude_code_without_its_totals_leaves_usage_unknown(tape):
    tape = tape("claude", "session")
    for entry in tape.entries:
        entry.get("out", {}).pop("model_usage_since_last_result", None)
    agent = tape.agent()
    assert (agent("One."), agent.usage) == ("Nothing to do.", Usage())


@pytest.mark.parametrize("name", ["claude", "codex", "deepseek", "kimi"])
def test_a_goal_is_followed_through_its_turns(tape, name):
    tape, said = tape(name, "goal"), []
    agent = tape.agent(progress=said.append)
    session = agent.session()
    answers = session("Say hello."), session.pursue("Count to three."), session("Say goodbye.")
    assert answers == ("Hello.", "Two." if "Three." not in said else "Three.", "Goodbye.")
    assert said.index("One.") < said.index("Two.")
    if name == "claude":
        assert tape.played("in")[1:3] == ["/goal Count to three.", "/goal clear"]
    if name == "codex":
        assert [each["objective"] for each in tape.asked("thread/goal/set")] == ["Count to three."]
        assert ["--disable" in each for each in tape.played("start")] == [True, False, True]
    if name == "deepseek":
        assert ["--patch" in each for each in tape.played("start")] == [True, False, True]
    if name != "kimi":
        assert "Three." in said and (agent.usage.tokens, agent.usage.cached_tokens) == tape.served


def test_deepseek_harness_fails_a_goal_that_its_model_does_not_set(tape):
    with pytest.raises(hdrgroup.TurnFailed, match="set no goal"):
        tape("deepseek", "session").agent().pursue("Count to three.")


def test_deepseek_harness_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "deepseek_harness_runtime", None)
    with pytest.raises(HdrGroupError, match=r"\.\[deepseek\]"):
        hdrgroup.Agent("deepseek")


def test_an_interrupted_codex_goal_is_paused(tape):
    tape = tape("codex", "limit")
    end = next(n for n, e in enumerate(tape.entries) if "turn/started" in str(e)) + 1
    pause = {"in": {"method": "thread/goal/set"}}, {"out": {"id": 5, "result": {}}}
    tape.entries[end:] = [*pause, {"exit": 0}]

    def tick():
        if tape.asked("thread/goal/set"):
            raise KeyboardInterrupt

    agent = open_agent(AgentSettings("codex", "", tape.command))
    with pytest.raises(KeyboardInterrupt):
        agent.pursue(Turn("Count.", tape.folder, os.environ, tick=tick))
    assert [each["status"] for each in tape.asked("thread/goal/set")] == ["active", "paused"]


@pytest.mark.parametrize("name", TAPED)
def test_a_failed_login_is_named_and_never_suppressed(tape, name):
    with pytest.raises(hdrgroup.AgentUnavailable, match=r"cannot log in.*It said: .*(key|login)"):
        tape(name, "login").agent()("Hello.", suppress=True)


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_rate_limit_is_named(tape, name):
    with pytest.raises(hdrgroup.AgentUnavailable, match="rate or usage limit"):
        tape(name, "limit").agent().pursue("Count to three.", suppress=True)


@pytest.mark.parametrize("name", ["claude", "codex", "kimi"])
def test_a_failed_goal_raises_unless_suppressed(tape, name):
    tape = tape(name, "failure")
    tape.entries *= 2
    with pytest.raises(hdrgroup.TurnFailed, match="That was malformed"):
        tape.agent().pursue("Count to three.")
    assert tape.agent().pursue("Count to three.", suppress=True) == ""


@pytest.mark.parametrize("name", TAPED)
def test_a_lost_conversation_is_begun_again(tape, name, caplog):
    answer, _ = take(tape(name, "lost"), MODES.get(name, ""), conversation="gone")
    assert answer == "Nothing to do." and "cannot continue gone" in caplog.text


@pytest.mark.parametrize(
    ("name", "reply"), [("claude", ""), ("codex", "decline"), ("kimi", "'optionId': 'reject'")]
)
def test_a_request_for_permission_is_denied_and_shown(tape, name, reply):
    tape = tape(name, "denied")
    assert "[denied]" in str(take(tape)[1]) and reply in str(tape.played("in"))


@pytest.mark.parametrize("name", [*TAPED, "acp"])
def test_a_program_that_is_missing_or_will_not_start_is_named(name, tmp_path):
    with pytest.raises(hdrgroup.AgentUnavailable, match=r"cannot be started.*absent.*install it"):
        hdrgroup.Agent(name, command=str(tmp_path / "absent"))("Hello.")
    with pytest.raises(hdrgroup.AgentUnavailable, match="exit status 3: unknown option"):
        hdrgroup.Agent(name, command="sh -c 'echo [1; echo unknown option >&2; exit 3'")("Hello.")


@pytest.mark.parametrize("name", ALL)
def test_a_program_is_found_on_the_path_by_its_name(name):
    with pytest.raises(hdrgroup.AgentUnavailable, match=f"a decoy of {name}"):
        hdrgroup.Agent(name)("Hello.")


@pytest.mark.parametrize("name", ["claude", "codex", "opencode"])
def test_a_crash_in_mid_turn_is_a_failed_turn(tape, name):
    tape = tape(name, "session")
    end = next(n for n, entry in enumerate(tape.entries) if "Nothing to do." in str(entry))
    tape.entries[end:] = [{"exit": 9}]
    with pytest.raises(hdrgroup.TurnFailed, match="exit status 9"):
        tape.agent()("Hello.")


def test_what_a_program_prints_as_it_crashes_is_no_error_of_its_model():
    script = """echo '{"type": "system", "subtype": "init", "session_id": "c"}'
        echo 'FAILED test_login: 401 Unauthorized' >&2; exit 1"""
    with pytest.raises(hdrgroup.TurnFailed, match="401"):
        hdrgroup.Agent("claude", command=shlex.join(["sh", "-c", script]))("Hello.")


def test_claude_codes_event_tells_when_its_window_ends(tape):
    tape, limit = tape("claude", "limit"), {"status": "rejected", "resetsAt": 1771390800}
    said = json.dumps(tape.entries).replace("Slow down.", "You've hit your monthly spend limit")
    tape.entries = json.loads(said)
    tape.entries.insert(2, {"out": {"type": "rate_limit_event", "rate_limit_info": limit}})
    with pytest.raises(hdrgroup.AgentUnavailable, match="rate or usage limit") as raised:
        tape.agent()("Hello.")
    assert raised.value.resets == 1771390800


def test_a_server_that_will_not_exit_is_ended_but_not_what_it_detached(tmp_path, monkeypatch):
    monkeypatch.setattr("hdrgroup.agents.rpc.CLOSING_SECONDS", 1)
    script = (
        "import json, subprocess, time; input(); job = subprocess.Popen(['sleep', '600']).pid;"
        "print(json.dumps({'id': 1, 'result': {'job': job}}), flush=True); time.sleep(600)"
    )
    program = Program("it", shlex.join([sys.executable, "-S", "-c", script]))
    with connect(program, Turn("", tmp_path, os.environ), lambda method, news: None) as rpc:
        job = psutil.Process(rpc.ask("start")["job"])
    assert job.status() != psutil.STATUS_ZOMBIE
    job.kill()
