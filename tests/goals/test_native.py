"""`goal run --native`, on the events that Claude Code gave."""

import shlex
import sys
from pathlib import Path

AGENTS = Path(__file__).parents[1] / "agents"
RUN = "goal", "run", "Count to three", "--native", "judges=[]", "budgets.egress_mb=1000000"
TWICE = "--check", "test $(grep -c '/goal Read' played.jsonl) = 2"


def claude(workspace, *processes):
    """Options for an agent that plays these processes, each a tape's name and a number."""
    start, tape = '{"start": true}\n', workspace.outside / "tape.jsonl"
    with tape.open("w") as file:
        for scene, number in processes:
            parts = (AGENTS / f"recorded/claude-{scene}.jsonl").read_text().split(start)
            file.write(start + parts[number])
    player = sys.executable, "-S", str(AGENTS / "tape.py"), "play", str(tape)
    return "--agent", "claude", "--command", shlex.join(player)


GOAL, LIMIT = [("goal", 2), ("goal", 3)], [("limit", 1), ("limit", 2)]  # each is set, and cleared


def test_an_agent_without_native_goals_is_refused_before_anything_is_recorded(workspace):
    assert "no native goals" in workspace(*RUN, *workspace.agent("true"), status=2)
    assert list(Path().iterdir()) == []


def test_the_goal_is_set_again_until_the_harness_own_check_holds(workspace):
    printed = workspace(*RUN, *TWICE, *claude(workspace, *GOAL, *GOAL))
    assert printed.count("| Three.") == 2 and "Satisfied" in printed
    goal = Path("played.jsonl").read_text().splitlines()[1]
    assert "/goal Read " in goal and "prompt-1.md" in goal
    assert "Count to three" in workspace.events("TurnStarted")[0]["prompt"]


def test_a_rate_limit_is_waited_out_and_a_run_resumes_as_a_native_one(workspace):
    agent = claude(workspace, *LIMIT, *GOAL, *GOAL)
    thrice = "--check", TWICE[1].replace("= 2", "= 3"), "retry_seconds=0.01", "budgets.turns=1"
    assert "rate or usage limit" in workspace(*RUN, *thrice, *agent, status=1)
    assert "no native goals" in workspace("goal", "resume", *workspace.agent("true"), status=2)
    assert "Satisfied" in workspace("goal", "resume", "budgets.turns=2")
