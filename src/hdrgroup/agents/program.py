"""What the agents' programs have in common: how they start, print and fail."""

import json
import logging
import re
import shlex
from typing import Any

from hdrgroup.agents.agent import AgentUnavailable, Turn, TurnFailed
from hdrgroup.errors import HdrGroupError
from hdrgroup.processes.child import Child

Fields = dict[str, Any]

# Each program words its errors in its own way, and passes on those of any model server.
_LASTING = {
    r"\b40[13]\b|authenticat|unauthori[sz]ed|not logged in|api.?key\b|invalid.key": (
        "cannot log in: run it once by hand and log in, or check its key"
    ),
    r"\b(402|429)\b|(rate|usage|spend).?limit|too many requests|quota|billing|credit balance": (
        "has hit a rate or usage limit: wait for it to lift, or raise it"
    ),
    r"model.?not.?found": "cannot find its model: check --model",
    r"ECONNREFUSED|ENOTFOUND|connection.?(error|refused|failed)|(unable to|cannot) connect": (
        "cannot reach its model: check the network and the server's address"
    ),
}

log = logging.getLogger(__name__)


class Program:
    def __init__(self, name: str, command: str) -> None:
        try:
            self.name, self._words = name, shlex.split(command)
        except ValueError as error:
            raise HdrGroupError(f"--command {command} cannot be read: {error}") from error
        if not self._words:
            raise HdrGroupError(f"{name} needs --command, with what to run")

    def start(self, turn: Turn, *arguments: str) -> Child:
        try:
            return Child([*self._words, *arguments], turn.workspace, turn.environment)
        except OSError as error:
            raise AgentUnavailable(
                f"{self.name} cannot be started ({error.strerror}: {error.filename}): "
                "install it, or give its path with --command"
            ) from error

    def failure(self, message: str, code: object = "") -> HdrGroupError:
        """`AgentUnavailable` if the message or the code names a lasting cause."""
        message = " ".join(message.split())[:1000]
        for pattern, cause in _LASTING.items():
            if re.search(pattern, f"{code} {message}", re.IGNORECASE):
                return AgentUnavailable(f"{self.name} {cause}. It said: {message}")
        return TurnFailed(f"{self.name} failed: {message}")

    def exited(self, child: Child, began: bool) -> HdrGroupError:
        """For an exit in place of an answer. One that never `began` to work never will."""
        failure = self.failure(f"exit status {child.status}: {' '.join(child.complaints[-3:])}")
        return failure if began else AgentUnavailable(str(failure))

    def warn_of_lost(self, conversation: str) -> None:
        log.warning("%s cannot continue %s, so a new conversation begins", self.name, conversation)


def decode(line: str) -> Fields:
    """Empty if the line is no JSON object, as with a banner."""
    try:
        fields = json.loads(line)
    except ValueError:
        return {}
    return fields if isinstance(fields, dict) else {}
