"""Writes files so that a reader never sees a part of one, and reads those with a version."""

import json
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hdrgroup.errors import HdrGroupError


def check_writable(path: Path) -> None:
    """Fail now, before the work, if a file could not be saved at `path`."""
    if path.is_dir():
        raise HdrGroupError(f"cannot write {path}: it is a folder, so name a file")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise HdrGroupError(
            f"cannot write in {path.parent} ({error.strerror}): choose a writable folder"
        ) from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}.part{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    # A file name that is not UTF-8 goes back out as the bytes that it came in as.
    write_bytes(path, text.encode("utf-8", "surrogateescape"))


def read_versioned(path: Path, version: int) -> dict[str, Any]:
    """A JSON object of ours. A damaged one raises ValueError, KeyError or TypeError."""
    fields = dict(json.loads(path.read_bytes()))
    if fields["version"] != version:
        raise HdrGroupError(f"{path} is from another version of hdrgroup: upgrade to read it")
    return fields
