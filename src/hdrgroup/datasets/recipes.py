"""A generated data set keeps its recipe, so that a rerun resumes and never mixes two sets."""

import json
from pathlib import Path

from hdrgroup import files
from hdrgroup.errors import HdrGroupError


def claim(path: Path, version: int, **recipe: str | int) -> None:
    """Write the recipe at `path`, in an empty folder or one where this same work was begun."""
    content, out = f"{json.dumps({'version': version, **recipe})}\n".encode(), path.parent
    try:
        if path.is_file() and path.read_bytes() == content:
            return
        if path.is_file():
            files.load(path, dict[str, object], "choose an empty folder", version)
        if out.exists() and any(out.iterdir()):
            raise HdrGroupError(
                f"{out} holds other data: choose an empty folder, or resume with the same source "
                "and the same options"
            )
        files.write_bytes(path, content)
    except OSError as error:
        raise HdrGroupError(
            f"Cannot write to {out}: {error.strerror}. Choose a writable folder."
        ) from error
