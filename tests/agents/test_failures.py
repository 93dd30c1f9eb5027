import pytest

from hdrgroup.agents.agent import AgentUnavailable, ContextFull, Limited, Overloaded, TurnFailed
from hdrgroup.agents.failures import failure

SAID = {
    Limited: [
        "429 Rate limit reached for this API key",
        "You've hit your limit · resets 3pm",
        "You've hit your usage limit. Purchase more credits or try again at 5:04 PM.",
        "stream disconnected before completion: error sending request",
        "server_error API Error: Connection error.",
    ],
    Overloaded: [
        "API Error: 529 Overloaded",
        "serverOverloaded",
        "httpConnectionFailed status 503.",
    ],
    ContextFull: [
        "Prompt is too long",
        "contextWindowExceeded",
        "400 This model's maximum context length is 8192 tokens",
    ],
    AgentUnavailable: [
        "401 invalid x-api-key",
        "429 insufficient_quota",
        "Credit balance is too low",
    ],
    TurnFailed: [
        "That was malformed.",
        "app.py:429: test_authentication failed at line 500",
        "Disk quota is used up",
        "it wrote 1,401,000 bytes to run-503",
    ],
}


@pytest.mark.parametrize(("kind", "said"), [(kind, each) for kind in SAID for each in SAID[kind]])
def test_an_error_is_known_by_its_words(kind, said):
    assert type(failure("It", said)) is kind


def test_the_number_of_a_flag_is_no_http_status():
    assert type(failure("it", "`render --seed 500 --groups=429` failed")) is TurnFailed
