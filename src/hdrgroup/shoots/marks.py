"""Marks the folders that hdrgroup fills, so that it neither groups them nor writes in others."""

import json
from contextlib import suppress
from pathlib import Path

from hdrgroup import files
from hdrgroup.errors import HdrGroupError

MARK = ".hdrgroup.json"
FORMAT_VERSION = 1


def is_free(folder: Path) -> bool:
    """Whether the folder is new, or has only hidden files, as an empty one does on a Mac."""
    if folder.exists() and not folder.is_dir():
        raise HdrGroupError(f"{folder} is a file, where a folder is needed")
    return not folder.exists() or all(path.name.startswith(".") for path in folder.iterdir())


def read_mark(folder: Path) -> str | None:
    """What the folder holds, if hdrgroup filled it."""
    with suppress(FileNotFoundError, ValueError, KeyError, TypeError):
        return str(files.read_versioned(folder / MARK, FORMAT_VERSION)["holds"])
    return None


def write_mark(folder: Path, holds: str) -> None:
    if read_mark(folder) != holds:
        content = json.dumps({"version": FORMAT_VERSION, "holds": holds})
        files.write_text(folder / MARK, f"{content}\n")
