"""What an experiment rests on: fingerprints of the code, files and data, and the state of git."""

import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

from hdrgroup import files
from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.evaluation import truth
from hdrgroup.fingerprints import SHIPPED_WEIGHTS, Code, content_hash, modules_in, visible_files
from hdrgroup.objectives.workspace import Objective


def code_of(script: Path | None = None) -> Code:
    """The code that can change a score. A script may run any of hdrgroup, and has its own too."""
    if script:
        ours = Code.of(*modules_in("hdrgroup"))
        return ours | Code.of(script.stem, beside=script.parent) if script.is_file() else ours
    return Code.of("hdrgroup.evaluate", *modules_in("hdrgroup.grouping"))


def data_fingerprint(folder: Path) -> str:
    return truth.fingerprint(load_dataset(folder), content_hash)


def weights_file(setting: str, root: Path = Path()) -> Path:
    return root / setting if setting else SHIPPED_WEIGHTS


def with_helpers(script: Path) -> list[Path]:
    """A script, the modules beside it that it imports, however indirectly, and the data there."""
    home, modules = script.parent, Code.of(script.stem, beside=script.parent).modules.values()
    data = [path for path in visible_files(home) if path.suffix not in (".py", ".sh", ".md")]
    return [script, *(path for path in modules if path.is_relative_to(home)), *data]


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
