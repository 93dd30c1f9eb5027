"""Takes secrets out of text that is to be recorded or sent on."""

import os
import re

SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_WORD = "(?:(?:api|access|secret)[_-]?key|token|secret|password)"
_SHORTEST = 8
_SHAPES = [  # each keeps its first group
    r"()-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*-----|\Z)",
    r"()\b(?:sk-|gh[pousr]_|github_pat_|hf_|xox[abp]-|AKIA|AIza)[\w-]{16,}",
    r"(\bBearer )[\w.~+/=-]{8,}",
    r"(://[^\s/:@]+:)[^\s/@]+(?=@)",
    rf"(?i)((?:{_WORD}[\"']? ?[=:] ?|--[\w-]{{0,20}}{_WORD} )[\"']?)[^\s\"'$]{{8,}}",
]


def redact(text: str) -> str:
    """Without the values of variables that are named like secrets, or text shaped like one."""
    named = [(name, os.environ[name]) for name in os.environ if SECRET_NAME.search(name)]
    for name, value in sorted(named, key=lambda pair: -len(pair[1])):
        if len(value) >= _SHORTEST:
            text = text.replace(value, f"${name}")
    for shape in _SHAPES:
        text = re.sub(shape, r"\1[secret]", text)
    return text
