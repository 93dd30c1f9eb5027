"""A run's folder outside the workspace, for all that its agent must not touch.

It holds the ledger's key and head, the spec, the snapshots and the user's messages.
"""

import json
import os
from pathlib import Path
from typing import TypeVar

import msgspec

from hdrgroup import files
from hdrgroup.errors import HdrGroupError

T = TypeVar("T")

FORMAT_VERSION = 1


def vault_of(run_id: str) -> Path:
    state = os.environ.get("HDRGROUP_STATE") or "~/.local/state/hdrgroup"
    return Path(state).expanduser().resolve() / "goals" / run_id


def save(path: Path, value: object) -> None:
    """Write a dataclass as JSON."""
    fields = {"version": FORMAT_VERSION, **msgspec.to_builtins(value)}
    files.write_text(path, json.dumps(fields))


def load(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.convert(files.read_versioned(path, FORMAT_VERSION), kind)
    except (ValueError, KeyError, TypeError, FileNotFoundError, msgspec.ValidationError) as error:
        raise HdrGroupError(f"{path} is missing or damaged: start a new run") from error
