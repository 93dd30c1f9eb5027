"""The backends, by name."""

from collections.abc import Callable

from hdrgroup.agents.agent import Agent, AgentSettings
from hdrgroup.agents.command import CommandAgent
from hdrgroup.errors import HdrGroupError

BACKENDS: dict[str, Callable[[AgentSettings], Agent]] = {"command": CommandAgent}


def open_agent(settings: AgentSettings) -> Agent:
    """This starts nothing, so it also serves to check the settings."""
    if settings.name not in BACKENDS:
        fault = f"there is no agent {settings.name!r}" if settings.name else "no agent is chosen"
        raise HdrGroupError(f"{fault}: give --agent one of {', '.join(BACKENDS)}")
    return BACKENDS[settings.name](settings)
