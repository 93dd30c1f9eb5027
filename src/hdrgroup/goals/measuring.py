"""The child that measures scores and metrics for a goal run, on the workspace's own code.

It answers through a file descriptor, which it closes before it exits. So nothing that the code
under test prints, or does at exit, is taken for a result.
"""

import os
import sys
from pathlib import Path

import msgspec

from hdrgroup.errors import HdrGroupError
from hdrgroup.objectives.measure import measure_metrics, measure_scores
from hdrgroup.objectives.workspace import Objective


def main(descriptor: str, slug: str, root: str, part: str) -> None:
    os.set_inheritable(int(descriptor), False)
    objective, sealed = Objective(slug, Path(root)), part == "sealed"
    with os.fdopen(int(descriptor), "wb") as results:
        found = measure_scores(objective, sealed) + ([] if sealed else measure_metrics(objective))
        results.write(msgspec.json.encode(found))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except HdrGroupError as error:
        sys.exit(f"error: {error}")
