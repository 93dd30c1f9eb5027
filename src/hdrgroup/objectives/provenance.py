"""What an experiment rests on: fingerprints of the code, files and data, and the state of git."""

import ast
import hashlib
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from hdrgroup import files
from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.evaluation import truth
from hdrgroup.grouping.models import SHIPPED
from hdrgroup.objectives.workspace import Objective
from hdrgroup.stage_cache import content_hash, fingerprint

PACKAGE = Path(__file__).parents[1]
# The source that can change a score. A script may also train, draw data or measure.
EVALUATED = (
    "evaluate.py",
    "stage_cache.py",
    "datasets/*.py",
    "evaluation/*.py",
    "groupers/**/*.py",
    "grouping/**/*.py",
)
SCRIPTED = (*EVALUATED, "api.py", "benchmark.py", "datasets/*/**/*.py", "training/**/*.py")


def code_fingerprint(scripted: bool) -> str:
    """Of the copy of hdrgroup that is running, committed or not, less comments and layout."""
    patterns = SCRIPTED if scripted else EVALUATED
    sources = sorted(path for each in patterns for path in PACKAGE.glob(each))
    return _parsed_fingerprint(tuple(sources), *map(content_hash, sources))


@cache
def _parsed_fingerprint(sources: tuple[Path, ...], *versions: str) -> str:
    return fingerprint(sources)


def data_fingerprint(folder: Path) -> str:
    return truth.fingerprint(load_dataset(folder), content_hash)


def weights_file(setting: str, root: Path = Path()) -> Path:
    return root / setting if setting else SHIPPED


def with_helpers(script: Path) -> list[Path]:
    """A script, and the modules beside it that it imports, directly or not."""
    found = [script]
    for path in found:
        try:
            nodes = list(ast.walk(ast.parse(path.read_bytes())))
        except SyntaxError:  # running it will say so, and be recorded
            continue
        names = [each.name for n in nodes if isinstance(n, ast.Import) for each in n.names]
        names += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module]
        beside = dict.fromkeys(script.with_name(f"{name}.py") for name in names)
        found += [each for each in beside if each.is_file() and each not in found]
    return found


def save_changes(objective: Objective) -> tuple[str | None, str | None]:
    """The commit, and the path within `artifacts/` of a patch of what differs from it.

    Only code and settings are read, new files included, so a stray `.env` stays out of the record.
    """
    if not (objective.root / ".git").exists():
        return None, None

    def git(*words: str, **variables: str) -> bytes:
        command = ["git", "--no-optional-locks", "-C", str(objective.root), *words]
        return subprocess.run(command, capture_output=True, env=os.environ | variables).stdout

    if not (commit := git("rev-parse", "--verify", "--quiet", "HEAD").decode().strip()):
        return None, None
    watched = ["src", "configs", "solution.py", f"objectives/{objective.slug}/scripts"]
    new = git("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *watched)
    sources = [name for name in os.fsdecode(new).split("\0") if name.endswith((".py", ".yaml"))]
    sources = [name for name in sources if (objective.root / name).exists()]
    with tempfile.TemporaryDirectory() as scratch:  # an index of our own leaves the user's alone
        index = {"GIT_INDEX_FILE": f"{scratch}/index"}
        git("read-tree", commit, **index)
        git("--literal-pathspecs", "add", "--intent-to-add", "--", *sources, **index)
        patch = git("diff-index", "--patch", commit, "--", *watched, **index)
    return commit, save_patch(objective, patch)


def save_patch(objective: Objective, patch: bytes) -> str | None:
    """Its path within `artifacts/`, unless it is empty."""
    if not patch:
        return None
    name = f"diffs/{hashlib.sha256(patch).hexdigest()[:12]}.diff"  # runs on one edit share a file
    files.write_bytes(objective.artifacts / name, patch)
    return name
