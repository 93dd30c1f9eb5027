"""Runs a script as `python SCRIPT` would, and logs each path that it opens or lists.

python -m hdrgroup.objectives.tracer LOG SCRIPT [ARGS]

It imports nothing of ours, so that the confirmation can make it the image's `sitecustomize`.
"""

import json
import os
import runpy
import sys
from pathlib import Path
from typing import Any

READ, WRITTEN, LISTED, UNSET = "read", "written", "listed", "unset"


def trace(log: str, own: str = "") -> None:
    """Given the folder `own`, also log each unset variable that its code or settings ask for."""
    seen, look_up = set(), type(os.environ).__getitem__
    file = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)  # forked children share it

    def write(how: str, name: str) -> None:
        if (how, name) not in seen:
            seen.add((how, name))
            os.write(file, json.dumps([how, name]).encode() + b"\n")

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            how = READ if arguments[2] & os.O_ACCMODE == os.O_RDONLY else WRITTEN
        elif event in ("os.listdir", "os.scandir"):
            how = LISTED
        else:
            return
        if isinstance(arguments[0], int):  # a descriptor
            return
        path = os.path.abspath(os.fsdecode(arguments[0] or "."))  # noqa: PTH100 (it drops `..`)
        if not (how == LISTED and path in map(os.path.abspath, sys.path)):  # as imports do
            write(how, path)

    def variable(environment: Any, name: Any) -> Any:
        try:
            return look_up(environment, name)
        except KeyError:
            frame = sys._getframe(1)
            while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc"):
                frame = frame.f_back
            asker = frame.f_code.co_filename
            if asker.startswith(own) or "omegaconf/resolvers" in asker:
                write(UNSET, os.fsdecode(name))
            raise

    sys.addaudithook(note)
    if own:  # no audit event tells of a variable
        type(os.environ).__getitem__ = variable  # type: ignore[method-assign]


def main() -> None:
    _, log, *sys.argv = sys.argv
    script = Path(sys.argv[0]).absolute()
    sys.path.insert(0, str(script.resolve().parent))
    trace(log)
    runpy.run_path(str(script), run_name="__main__")


if __name__ == "__main__":
    main()
