"""The real programs against a scripted model. `make test-agents` runs these, through `isolated`."""

import json
import os
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import pytest

if "AGENT_PROGRAMS" not in os.environ or [name for _, name in socket.if_nameindex()] != ["lo"]:
    raise pytest.UsageError("real agents run only in isolation: use `make test-agents`")

from model_server import ModelServer
from programs import NODE, PROGRAMS, point_at

import hdrgroup
from hdrgroup.cli import main

TESTS = Path(__file__).parents[1]


def pytest_configure(config):
    config.addinivalue_line("markers", "tape(name): with --record, it is saved under this name")


def pytest_addoption(parser):
    parser.addoption("--record", action="store_true", help="rewrite tests/agents/recorded")


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Also makes a git repository the current folder, and a new home."""
    server = ModelServer()
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    for name, value in point_at(server.url, tmp_path / "home").items():
        monkeypatch.setenv(name, value)
    subprocess.run(["git", "init", "--quiet", tmp_path / "project"], check=True)
    monkeypatch.chdir(tmp_path / "project")
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def program(request, server):
    if request.param in ("kimi", "pi") and int(subprocess.check_output([NODE, "-v"])[1:3]) < 22:
        pytest.skip("it needs Node.js 22: give that one's path as NODE=")
    if request.param == "mimo" and not Path(PROGRAMS["mimo"].words[0]).exists():
        pytest.skip("MiMo Code is installed only on x86-64")
    program, marker = PROGRAMS[request.param], request.node.get_closest_marker("tape")
    if not (marker and request.config.getoption("--record")):
        yield program
        return
    tape = TESTS / f"recorded/{program.name}-{marker.args[0]}.jsonl"
    tape.write_text("")
    recorder = sys.executable, str(TESTS / "tape.py"), "record", str(tape)
    yield replace(program, words=(*recorder, *program.words))
    with tape.open("a") as file:
        print(json.dumps({"served": [server.tokens, server.cached_tokens]}), file=file)


@pytest.fixture
def agent(program):
    return hdrgroup.Agent(
        program.name, command=program.command, permission_mode=program.mode, progress=print
    )


@pytest.fixture
def cli(capsys):
    def cli(*words, status=0):
        capsys.readouterr()
        returned = main(list(words))
        printed = "".join(capsys.readouterr())
        assert returned == status, printed
        return printed

    return cli


@pytest.fixture
def objective(server, cli):
    def objective(criterion):
        cli("objective", "new", "idea", "--goal", "Group them well.")
        goal = Path("objectives/idea/goal.md")
        block = f"<completion_criteria>\n- {criterion}\n</completion_criteria>\n"
        goal.write_text(goal.read_text().split("<completion_criteria>")[0] + block)

    return objective


@pytest.fixture
def verdicts(server):
    """Scripts the judge of Claude Code's goals. The last verdict repeats."""

    def verdicts(*met):
        left = list(met)
        server.aside = lambda request: json.dumps(
            {"ok": left.pop(0) if left[1:] else left[0], "reason": "I looked."}
        )

    return verdicts
