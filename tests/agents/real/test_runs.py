"""`goal run` and `hook install`, on the real programs."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from model_server import Refusal
from programs import on

from hdrgroup.goals.runs import find_run

ROOT = Path(__file__).parents[3]
GOAL = "Write the answer", "--check", "test -f answer"


def tokens():
    return next(each for each in find_run(Path()).state().gauges() if each.name == "tokens")


@on("claude", "codex", "kimi", "opencode")
def test_a_run_edits_a_config_clears_a_gate_and_is_satisfied(
    program, server, cli, objective, rendered
):
    for name in ("src", "configs"):
        shutil.copytree(ROOT / name, name)
    Path("configs/cluster/default.yaml").write_text("threshold: 0.999999999\n")
    objective(f"data: {rendered.folder}\n- whole: score >= 80%")
    edit = program.run("echo 'threshold: 0.5' > configs/cluster/default.yaml")
    server.steps = ["It is all done.", edit, "- [x] Lower the threshold"]

    printed = cli("goal", "run", "idea", *program.options)

    assert "Turn 2" in printed and "Turn 3" not in printed
    assert "UNMET        whole: score >= 80.00%" in server.asked[0]
    assert "This is turn 1" in server.asked[-1]  # so the conversation was resumed
    for shown in ("satisfied", "met          whole", "[x] Lower the threshold"):
        assert shown in cli("goal", "status")
    if program.name in ("claude", "codex"):
        assert (tokens().used, tokens().known) == (server.tokens, True)
    else:
        assert tokens().used <= server.tokens and not tokens().known


@on("claude", "codex", "kimi")
def test_a_native_goal_is_set_again_while_the_check_is_unmet(program, server, cli, verdicts):
    boast = ["Thinking.", *program.finish(), "It is all done."]
    server.steps = [*boast, program.run("echo 42 > answer"), *program.finish(), "Written."]
    verdicts(False, True)
    printed = cli("goal", "run", *GOAL, "--native", *program.options)
    assert printed.index("Thinking.") < printed.index("Turn 2") < printed.index("Satisfied")
    assert "test -f answer" in server.asked[0] and "prompt-2.md" in server.asked[-1]
    if program.name != "kimi":
        assert (tokens().used, tokens().known) == (server.tokens, True)


@on("claude", "codex")
def test_a_run_stops_at_a_rate_limit_and_can_be_resumed(program, server, cli):
    server.steps = [Refusal(429, "rate_limit_error", "Slow down.")]
    assert "rate or usage limit" in cli("goal", "run", *GOAL, *program.options, status=2)
    server.steps = [program.run("echo 42 > answer"), "Written."]
    assert "Satisfied" in cli("goal", "resume")
    assert tokens().used == server.tokens


@on("claude", "codex")
def test_the_token_budget_interrupts_a_native_goal(program, server, cli, verdicts):
    server.steps = [program.run("sleep 1")]
    words = "--native", "budgets.tokens=300", *program.options
    assert "budgets.tokens is spent" in cli("goal", "run", *GOAL, *words, status=1)
    server.steps = [program.run("echo 42 > answer"), *program.finish(), "Written."]
    verdicts(True)
    assert "Satisfied" in cli("goal", "resume", "budgets.tokens=9000")


@on("claude", "codex")
def test_an_installed_hook_refuses_stops_until_the_criteria_hold(program, server, cli, objective):
    objective("command: test -f answer")
    cli("hook", "install", program.name, "idea", "--refusals", "2")
    with (Path.home() / ".codex/config.toml").open("a") as settings:  # as its user would
        settings.write(f'[projects."{Path.cwd()}"]\ntrust_level = "trusted"\n')
    arguments = {
        "claude": ["-p", "--permission-mode", program.mode],
        "codex": ["exec", "--sandbox", program.mode, "--dangerously-bypass-hook-trust", "-"],
    }

    def converse(*steps):
        server.steps, server.asked = [*steps], []
        command = [*program.words, *arguments[program.name]]
        subprocess.run(command, input=b"Work on idea.", check=True, timeout=300)
        return len(server.asked)

    assert converse("Done.") == 3  # the bound
    assert "UNMET        command: test -f answer" in server.asked[1]
    assert converse("Done.") == 1  # another conversation
    cli("hook", "install", program.name, "idea")
    assert converse("Done.", program.run("echo 42 > answer"), "Written.") == 3
    assert Path("answer").exists()


@on("claude", "codex")
def test_the_documented_rule_lets_only_hdrgroup_run_out_of_the_sandbox(
    program, server, cli, objective, tmp_path
):
    """A folder that the sandbox may not write stands in for the GPU."""
    page = (ROOT / "docs/agents.md").read_text().split("## The GPU")[1]
    if program.name == "claude":
        if not shutil.which("socat"):
            pytest.skip("Claude Code's sandbox needs socat")
        rule = json.loads(page.split("```json")[1].split("```")[0])
        rule["sandbox"] |= {"enabled": True, "failIfUnavailable": True}
        rule["sandbox"]["enableWeakerNestedSandbox"] = True  # as it starts inside bubblewrap
        rule["permissions"]["allow"].append("Bash(python *)")  # so only the sandbox stops it
        path, text = Path(".claude/settings.local.json"), json.dumps(rule)
    else:
        path, text = Path(".codex/rules/gpu.rules"), page.split("```python")[1].split("```")[0]
        with (Path.home() / ".codex/config.toml").open("a") as settings:
            settings.write(f'[projects."{Path.cwd()}"]\ntrust_level = "trusted"\n')
    path.parent.mkdir(parents=True)
    path.write_text(text)
    objective("command: test -f answer")
    script = Path("objectives/idea/scripts/reach.py")
    script.parent.mkdir(exist_ok=True)
    script.write_text(
        "import sys, time\ntime.sleep(5 * (sys.argv[1] != 'plain'))\n"
        f"open({str(tmp_path)!r} + '/' + sys.argv[1], 'w')\n"
        "open('answer', 'w')\n"
    )
    server.steps = [
        program.run(f"python {script} plain"),
        program.run("hdrgroup run idea scripts/reach.py let-out --hypothesis Reach --detach"),
        "Started.",
    ]
    cli("goal", "run", "idea", "budgets.turns=1", *program.options)  # the job outlives the turn
    assert (tmp_path / "let-out").exists() and not (tmp_path / "plain").exists()
    assert "Read-only file system" in server.asked[1]
