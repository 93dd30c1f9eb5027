import os
import subprocess
import sys

import psutil
import pytest

from hdrgroup.agents.agent import (
    AgentSettings,
    AgentUnavailable,
    Limited,
    Plan,
    Task,
    Turn,
    TurnFailed,
    Usage,
)
from hdrgroup.agents.backends import open_agent
from hdrgroup.errors import HdrGroupError
from hdrgroup.processes.tree import ProcessTree


@pytest.fixture
def take(tmp_path):
    def take(command, prompt="", **fields):
        agent = open_agent(AgentSettings("command", "small-model", command))
        return agent.take(Turn(prompt, tmp_path, os.environ, **fields))

    return take


def lives(pid):
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE


def test_a_prompt_longer_than_a_pipe_is_passed_whole_and_need_not_be_read(take):
    prompt = "é $(touch x) " * 50_000
    assert take("cat", prompt) == prompt
    assert take('echo "$HDRGROUP_MODEL/$HDRGROUP_PERMISSION_MODE"', prompt) == "small-model/"


def test_usage_and_the_plan_are_reported(take):
    usage = '{"usage": {"input_tokens": 900, "cached_input_tokens": 800, "output_tokens": 7}}'
    said, reports = ["- [x] Look", "2. [ ] Mend", '{"usage": {"input_tokens": -1}}'], []
    assert take("cat", "\n".join([usage, *said]), report=reports.append) == "\n".join(said)
    assert [each for each in reports if isinstance(each, Usage | Plan)] == [
        Usage(tokens=107, cached_tokens=800, cost_usd=None),
        Plan((Task("Look", True), Task("Mend", False))),
    ]


def test_failures_name_their_cause(take):
    with pytest.raises(TurnFailed, match="exited with 3: out of luck"):
        take(r"printf '\377\n'; echo out of luck >&2; exit 3")
    with pytest.raises(AgentUnavailable, match="no-such-program"):
        take("no-such-program")
    for settings in (AgentSettings(), AgentSettings("other"), AgentSettings("command")):
        with pytest.raises(HdrGroupError, match=r"--agent|--command"):
            open_agent(settings)


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("FAILED tests/test_rate_limit.py", TurnFailed),
        ("3 failed, 401 passed", TurnFailed),
        ("expected 200, got 500", TurnFailed),
        ("AssertionError: HTTP 429 Too Many Requests", TurnFailed),
        ("ConnectionRefusedError: [Errno 111] Connection refused", TurnFailed),
        ("API Error: Request rejected (429)", Limited),
        ("openai.RateLimitError: Error code: 429", Limited),
        ("anthropic.AuthenticationError: Error code: 401", AgentUnavailable),
    ],
)
def test_only_a_line_from_a_models_server_is_read(take, line, kind):
    for command in ("cat; exit 1", "cat >&2; exit 1"):
        with pytest.raises(HdrGroupError) as raised:
            take(command, line)
        assert raised.type is kind


@pytest.mark.parametrize("error", [SystemError, OSError])
def test_a_process_whose_environment_cannot_be_read_is_ended(take, monkeypatch, error):
    def environ(process):
        raise error

    def tick():
        if said:
            raise TimeoutError

    said = []
    monkeypatch.setattr(psutil.Process, "environ", environ)
    with pytest.raises(TimeoutError):
        take("sleep 600 & echo $!; wait", report=said.append, tick=tick)
    assert not lives(int(said[0].text))


def test_a_turn_ends_though_a_child_holds_its_output_open(take):
    child = psutil.Process(int(take("sleep 600 & echo $!")))
    assert lives(child.pid)
    child.kill()


def test_an_interrupted_turn_leaves_no_process(take, monkeypatch):
    monkeypatch.setattr("hdrgroup.processes.tree.GRACE_SECONDS", 0.2)
    daemon = "import subprocess as s; print(s.Popen(['sleep', '600'], start_new_session=True).pid)"
    command = f'{sys.executable} -c "{daemon}"; env -i sleep 600 & echo $!; trap "" TERM; echo $$'
    said = []

    def tick():
        if len(said) == 3:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        take(f"{command}; sleep 600", report=said.append, tick=tick)
    assert not any(lives(int(each.text)) for each in said)


def test_a_process_tree_spares_strangers_and_those_it_is_told_to():
    tree = ProcessTree()
    marks = tree.environment, tree.environment, ProcessTree().environment
    member, spared, stranger = (
        subprocess.Popen(["sleep", "600"], env=os.environ | mark) for mark in marks
    )
    tree.end(spare=[spared.pid])
    assert [each.poll() is None for each in (member, spared, stranger)] == [False, True, True]
    for each in (spared, stranger):
        each.kill()
        each.wait()
