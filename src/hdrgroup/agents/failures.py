"""Tells from an error's words whether to wait, to begin a new conversation or to stop.

Each program words its errors in its own way, and passes on those of any model server.
"""

import re

from hdrgroup.agents.agent import (
    AgentUnavailable,
    ContextFull,
    Limited,
    Overloaded,
    TurnFailed,
)
from hdrgroup.errors import HdrGroupError


def _status(numbers: str) -> str:
    """An HTTP status, and no line number, port or part of an id."""
    return rf"(?<!line )(?<![\w.:/-])(?:{numbers})(?![\w/-]|[.,]\d)"


_LOGIN = "cannot log in: run it once by hand and log in, or check its key"
_BUSY = "finds its model's server overloaded"
_CAUSES: list[tuple[str, type[HdrGroupError], str]] = [  # the first that fits
    (
        r"(prompt|input) is too long|prompt_too_long|request_too_large|maximum context length"
        r"|context.?(window|length|size|limit).?(exceeded|is full)|context.?overflow"
        r"|(exceed\w*|ran out of room in) .{0,30}context (window|length|size|limit)",
        ContextFull,
        "has filled its context",
    ),
    (rf"{_status('401')}|invalid.{{0,7}}key|not logged in", AgentUnavailable, _LOGIN),
    (
        rf"{_status('402')}|insufficient.(quota|balance)|billing.(error|details)|credit balance"
        r"|spend.?limit|usageNotIncluded|quota exceeded\. check your plan",
        AgentUnavailable,
        "has no credit left: add some, or raise its spending limit",
    ),
    (
        rf"{_status('429')}|(rate|usage|session|weekly).?limit|hit your limit|too many requests"
        r"|(?<!disk )quota",
        Limited,
        "has hit a rate or usage limit",
    ),
    (
        rf"{_status('403')}|\bauthenticat|\bAUTH: |\bunauthori[sz]ed|api.?key\b",
        AgentUnavailable,
        _LOGIN,
    ),
    (r"model.?not.?found", AgentUnavailable, "cannot find its model: check --model"),
    (rf"{_status('50[0234]|529')}|overloaded|high demand|at capacity", Overloaded, _BUSY),
    (
        r"ECONN(REFUSED|RESET)|ENOTFOUND|ETIMEDOUT|EAI_AGAIN|(unable to|cannot) connect"
        r"|connection.?(error|refused|failed|reset|closed|lost|dropped)|stream.?disconnected"
        r"|socket hang up|fetch failed|request timed out|error sending request",
        Limited,
        "cannot reach its model",
    ),
    (r"server.?error", Overloaded, _BUSY),  # last, as Claude Code calls a lost connection one
]


def known_failure(name: str, message: str, code: object = "") -> HdrGroupError | None:
    said = re.sub(r"--[\w-]+[ =]\d+", "", f"{code} {_one_line(message)}")  # as in `--seed 500`
    for pattern, kind, cause in _CAUSES:
        if re.search(pattern, said, re.IGNORECASE):
            return kind(f"{name} {cause}. It said: {_one_line(message)}")
    return None


def failure(name: str, message: str, code: object = "") -> HdrGroupError:
    return known_failure(name, message, code) or TurnFailed(f"{name} failed: {_one_line(message)}")


def _one_line(message: str) -> str:
    return " ".join(message[:4000].split())[:1000]
