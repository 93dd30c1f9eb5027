"""Stopping, crashing, resuming, adding and waiting."""

import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from hdrgroup.goals import control
from hdrgroup.goals.runs import find_run

GOAL, DONE = "Make the file", ("--check", "test -e done")
HANG_ONCE = "if [ $TURN = 1 ]; then sleep 600 & echo $! > $OUTSIDE/pid; wait; fi; touch done"


def test_kill_9_then_resume(workspace):
    harness = workspace.start(GOAL, HANG_ONCE, *DONE)
    orphan = workspace.pid()
    harness.kill()
    harness.wait()
    with workspace.ledger().open("a") as ledger:
        ledger.write('{"version":1,"numb')
    assert workspace.status()["state"] == "crashed"
    assert workspace.lives(orphan)

    assert "Dropped 18 bytes" in workspace("goal", "resume")

    assert not workspace.lives(orphan)
    assert "turn 2" in workspace.prompts()[1] and GOAL in workspace.prompts()[1]
    assert workspace.status()["budgets"]["tokens"]["used"] is None
    assert "sound" in workspace("goal", "verify")


def test_a_live_run_holds_its_place_until_it_is_stopped(workspace):
    harness = workspace.start(GOAL, HANG_ONCE, *DONE)
    child = workspace.pid()
    assert "another goal run holds" in workspace.run(GOAL, HANG_ONCE, *DONE, status=2)
    assert "another goal run holds" in workspace("goal", "resume", status=2)
    assert "running: at work: agent" in workspace("goal", "status")
    workspace("goal", "add", "Make another", "--check", "test -e another")

    threading.Timer(0.3, control.stop, [find_run(Path())]).start()
    assert "stopped: as asked" in workspace("goal", "status", "--watch")
    assert (harness.wait(), workspace.lives(child)) == (1, False)
    assert "was not running" in workspace("goal", "stop")

    workspace("goal", "resume", *workspace.agent("touch done; [ $TURN = 2 ] || touch another"))
    assert workspace.status()["turn"] == 3
    assert "Make another" in workspace.prompts()[1]


def test_kill_stops_a_run_cleanly_and_clear_ends_it_for_good(workspace):
    harness = workspace.start(GOAL, HANG_ONCE, *DONE)
    child = workspace.pid()
    harness.terminate()
    assert (harness.wait(), workspace.lives(child)) == (130, False)
    assert workspace.status()["state"] == "stopped"
    workspace("goal", "clear")
    assert "is cleared" in workspace("goal", "resume", status=2)
    assert "is cleared" in workspace("goal", "add", "More", status=2)
    assert "sound" in workspace("goal", "verify")


def test_no_model_is_called_while_a_detached_experiment_runs(workspace):
    workspace.objective("command: true")
    Path("objectives/idea/scripts").mkdir(exist_ok=True)
    Path("objectives/idea/scripts/slow.py").write_text(
        "import pathlib, time\n"
        "while 'Waiting' not in next(pathlib.Path().glob('.hdrgroup/*/*/ledger.*')).read_text():\n"
        "    time.sleep(0.05)\n"
        "pathlib.Path('done').touch()\n"
    )
    detach = "hdrgroup run idea scripts/slow.py --hypothesis slow --detach"
    assert "Waiting for" in workspace.run(GOAL, detach, "budgets.turns=2", *DONE)
    assert len(workspace.prompts()) == 1


def test_what_an_agent_leaves_running_ends_with_the_run(workspace):
    workspace.run(GOAL, "sleep 600 & echo $! > $OUTSIDE/pid; touch done", *DONE)
    assert not workspace.lives(workspace.pid())


def test_the_prompt_can_be_read_again_and_the_permission_mode_is_passed_on(workspace):
    script = 'cp "$HDRGROUP_PROMPT" again; printf "$HDRGROUP_PERMISSION_MODE" > done'
    workspace.run(GOAL, script, *DONE, "--permission-mode", "careful")
    assert [Path("again").read_text()] == workspace.prompts()
    assert Path("done").read_text() == "careful"


def test_a_missing_program_stops_a_run_that_can_be_resumed(workspace):
    assert "cannot be run" in workspace.run(GOAL, "no-such-program", *DONE, status=2)
    workspace("goal", "resume", "--command", "touch done")


@pytest.mark.parametrize("command", ["status", "stop", "resume", "clear", "verify"])
def test_there_must_be_a_run(workspace, command):
    assert "there is no goal run" in workspace("goal", command, status=2)


def test_mistakes_are_refused_before_any_turn(workspace, monkeypatch):
    assert "there is no objective" in workspace.run("misspelt", "true", status=2)
    assert "needs two or more" in workspace.run("Refactor", "true", status=2)
    assert "matches nothing" in workspace.run(GOAL, "true", "--protect", "absent", status=2)
    monkeypatch.setenv("HDRGROUP_STATE", "state")
    assert "would lie in the workspace" in workspace.run(GOAL, "true", status=2)
    assert not workspace.prompts()


def test_processes_are_found_where_their_environment_is_hidden(workspace, monkeypatch):
    """As on macOS. One is an orphan of an earlier turn, and one has a session of its own."""
    apart = "import os; os.setsid(); os.execvp('sleep', ['sleep', '600'])"
    script = f"""if [ $TURN = 1 ]; then sleep 600 & echo $! > $OUTSIDE/orphan; exit; fi
        ({sys.executable} -S -c "{apart}" & echo $! > $OUTSIDE/apart
         until ls $HDRGROUP_STATE/goals/*/sessions | grep -q ^$!-; do sleep 0.1; done)
        echo $$ > $OUTSIDE/pid; sleep 600"""
    harness = workspace.start(GOAL, script, *DONE)
    pids = [
        workspace.pid(),
        *(int((workspace.outside / n).read_text()) for n in ("orphan", "apart")),
    ]
    harness.kill()
    harness.wait()
    monkeypatch.setattr(psutil.Process, "environ", lambda self: {})
    with subprocess.Popen(["sleep", "600"], start_new_session=True) as stranger:
        notes = Path(find_run(Path()).spec().tree.notes)
        (notes / f"{stranger.pid}-{time.time() - 10:.0f}").touch()  # its id was once the run's
        assert all(map(workspace.lives, pids))
        workspace("goal", "stop")
        spared = stranger.poll() is None
        stranger.kill()
    assert spared and not any(map(workspace.lives, pids))
