"""Runs a script as `python SCRIPT` would, and logs each path that it opens or lists.

python -m hdrgroup.objectives.tracer LOG SCRIPT [ARGS]
"""

import json
import os
import runpy
import sys
from pathlib import Path
from typing import Any

READ, WRITTEN, LISTED = "read", "written", "listed"


def main() -> None:
    _, log, *sys.argv = sys.argv
    script, seen = Path(sys.argv[0]).absolute(), set()
    file = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)  # forked children share it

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
        importing = how == LISTED and path in map(os.path.abspath, sys.path)
        if not importing and (how, path) not in seen:
            seen.add((how, path))
            os.write(file, json.dumps([how, path]).encode() + b"\n")

    sys.path.insert(0, str(script.resolve().parent))
    sys.addaudithook(note)
    runpy.run_path(str(script), run_name="__main__")


if __name__ == "__main__":
    main()
