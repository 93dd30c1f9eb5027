"""Calls a solution's `group_images`. Run as `python child.py SOLUTION IMAGES ANSWER`."""

import importlib
import json
import sys
from pathlib import Path


def main(solution: Path, images: Path, answer: Path) -> None:
    # Imported by name, so that it finds its neighbours and its own worker processes find it.
    sys.path.insert(0, str(solution.parent))
    sys.argv = [str(solution)]
    module = importlib.import_module(solution.stem)
    groups = module.group_images(sorted(map(str, images.iterdir())))
    if not isinstance(groups, list | tuple) or not all(
        isinstance(group, list | tuple | set) and all(isinstance(name, str) for name in group)
        for group in groups
    ):
        sys.exit(f"group_images must return lists of file names, not {groups!r:.80}")
    answer.write_text(json.dumps([list(group) for group in groups]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
