"""The pinned programs, and how each is pointed at the scripted model."""

import json
import os
import platform
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

import pytest
from model_server import Call

PACKAGES = Path(os.environ["AGENT_PROGRAMS"])
NODE = os.environ["AGENT_NODE"]
ARCH = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
PYTHON, DSH = PACKAGES.with_name("python"), f"deepseek-harness-sdk-runtime-linux-{ARCH}"


@dataclass(frozen=True)
class Program:
    name: str
    words: tuple[str, ...]  # by absolute paths, so that nothing is taken from PATH
    mode: str  # one in which it may edit the workspace
    shell: tuple[str, str]  # its tool for commands, and that tool's argument
    goal_tool: str = ""  # by which its model declares a goal met. Claude Code has a judge instead

    @property
    def command(self):
        return shlex.join(self.words)

    @property
    def options(self):
        return "--agent", self.name, "--command", self.command, "--permission-mode", self.mode

    def run(self, line, **more):
        # Codex would leave a command behind after 10 seconds, which a busy machine can take.
        own = {"codex": {"yield_time_ms": 30_000}}
        own["mimo"] = own["deepseek"] = {"description": "Work"}
        return Call(self.shell[0], {self.shell[1]: line, **own.get(self.name, {})}, **more)

    def begin(self):
        """The steps that set a native goal, if only the model can."""
        return [Call("create_goal", {"objective": "As asked."})] * (self.name == "deepseek")

    def finish(self):
        """The steps that end a native goal, before the last answer."""
        if self.name == "deepseek":
            return [update_goal("complete")]
        return [Call(self.goal_tool, {"status": "complete"})] if self.goal_tool else []


def update_goal(action, **more):
    """A step of DeepSeek Harness's, which must name the goal as its tools last showed it."""

    def step(request):
        goal, revision = re.findall(r'(goal-[\w-]+)\\",\\"revision\\":(\d+)', request)[-1]
        named = {"goal_id": goal, "revision": int(revision)}
        return Call("update_goal", {**named, "action": action, **more})

    return step


def _packaged(path):
    return str(PACKAGES / path)


PROGRAMS = {
    program.name: program
    for program in (
        Program(
            "claude",
            (_packaged(f"@anthropic-ai/claude-code-linux-{ARCH}/claude"),),
            "acceptEdits",
            ("Bash", "command"),
        ),
        Program(
            "codex",
            (NODE, _packaged("@openai/codex/bin/codex.js")),
            "workspace-write",
            ("exec_command", "cmd"),
            "goals.update_goal",
        ),
        Program(
            "deepseek",
            (str(PYTHON / f"deepseek_harness_runtime/runtime/{DSH}"),),
            "workspace-write",
            ("bash", "command"),
        ),
        Program(
            "kimi",
            (NODE, _packaged("@moonshot-ai/kimi-code/dist/main.mjs")),
            "auto",
            ("Bash", "command"),
            "UpdateGoal",
        ),
        Program(
            "opencode",
            (_packaged(f"opencode-linux-{ARCH}/bin/opencode"),),
            "build",
            ("bash", "command"),
        ),
        Program(
            "mimo",
            (_packaged(f"@mimo-ai/mimocode-linux-{ARCH}/bin/mimo"),),
            "build",
            ("bash", "command"),
        ),
        Program(
            "pi",
            (NODE, _packaged("@earendil-works/pi-coding-agent/dist/bundle/cli.js")),
            "",
            ("bash", "command"),
        ),
    )
}


ALL = tuple(PROGRAMS)


def on(*names):
    return pytest.mark.parametrize("program", names, indirect=True)


def point_at(url, home):
    """Write their settings in this home, and return their environment."""
    (home / ".codex").mkdir(parents=True)
    (home / ".codex/config.toml").write_text(
        'model = "scripted"\nmodel_provider = "scripted"\n[model_providers.scripted]\n'
        f'name = "scripted"\nbase_url = "{url}/v1"\nenv_key = "SCRIPTED"\nwire_api = "responses"\n'
        "request_max_retries = 0\nstream_max_retries = 0\n"
    )
    provider = {"npm": "@ai-sdk/anthropic", "models": {"scripted": {}, "other": {}}}
    provider["options"] = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
    opencode = json.dumps({"model": "s/scripted", "provider": {"s": provider}})
    models = [{"id": name, "reasoning": True} for name in ("scripted", "other")]
    pi = {"baseUrl": url, "api": "anthropic-messages", "apiKey": "dummy", "models": models}
    chosen = {"defaultProvider": "s", "defaultModel": "scripted", "retry": {"enabled": False}}
    (home / ".pi/agent").mkdir(parents=True)
    (home / ".pi/agent/models.json").write_text(json.dumps({"providers": {"s": pi}}))
    (home / ".pi/agent/settings.json").write_text(json.dumps(chosen))
    return {
        "HOME": str(home),
        "SCRIPTED": "dummy",
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_AUTH_TOKEN": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "DEEPSEEK_BASE_URL": url,
        "DEEPSEEK_API_KEY": "dummy",
        "KIMI_MODEL_NAME": "scripted",
        "KIMI_MODEL_PROVIDER_TYPE": "anthropic",
        "KIMI_MODEL_BASE_URL": url,
        "KIMI_MODEL_API_KEY": "dummy",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_CONFIG_CONTENT": opencode,
        "MIMOCODE_DISABLE_MODELS_FETCH": "1",
        "MIMOCODE_CONFIG_CONTENT": opencode,
    }
