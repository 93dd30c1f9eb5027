"""Finds the JSON object in a model's answer."""

import json
import re
from contextlib import suppress
from typing import TypeVar

import msgspec

T = TypeVar("T", bound=msgspec.Struct)

READ_CHARACTERS = 50_000  # of the end of an answer


def read_answer(answer: str, kind: type[T]) -> T | None:
    """The last object that fits, whatever prose or fence is around it. Reasoning is no answer."""
    text = re.sub(r"(?s)^.*</think>|<think>.*", "", answer)[-READ_CHARACTERS:]
    for opening in reversed([*re.finditer(r'\{\s*"', text)]):
        with suppress(ValueError, RecursionError, msgspec.ValidationError):
            fields, _ = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
            clean = json.dumps(fields, ensure_ascii=False).encode(errors="replace")
            return msgspec.json.decode(clean, type=kind, strict=False)
    return None
