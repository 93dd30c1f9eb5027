"""What an experiment rests on: fingerprints of the code, files and data, and the state of git."""

import hashlib
import os
import tempfile
from pathlib import Path

from hdrgroup import files
from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.evaluation import truth
from hdrgroup.fingerprints import (
    SHIPPED_WEIGHTS,
    Code,
    content_hash,
    digest,
    modules_in,
    visible_files,
)
from hdrgroup.git import git, head
from hdrgroup.objectives.workspace import OBJECTIVES, Objective
from hdrgroup.processes import is_hdrgroup


def code_of(program: Path | None = None, scripted: bool = False) -> Code:
    """The code that can change a score: the pipeline's, or else that of a solution or a script."""
    if not program:
        return Code.of("hdrgroup.evaluation.evaluate", *modules_in("hdrgroup.grouping"))
    own = Code.of(program.stem, beside=program.parent)
    if scripted or "hdrgroup" in own.modules:  # it may run any of ours, in any way
        return own | Code.of(*modules_in("hdrgroup"))
    return own | Code.of("hdrgroup.evaluation.assess")


def training_code() -> Code:
    return Code.of("hdrgroup.objectives.fitting", *modules_in("hdrgroup.training"))


def project_source(root: Path) -> str:
    """The fingerprint of the project's own code, which a script may run in another process.

    In a checkout of hdrgroup that is `solution.py`. Elsewhere it is every Python or shell file and
    all that git tracks, apart from the objectives and from prose.
    """
    if is_hdrgroup(root):
        return Code.of("solution", beside=root).on_disk()
    tracked, others = [], []
    if (root / ".git").exists():
        tracked = git(root, "ls-files", "-z").split("\0")
        others = git(root, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
    else:
        others = [path.relative_to(root).as_posix() for path in visible_files(root)]
    names = sorted({*tracked, *(name for name in others if name.endswith((".py", ".sh")))})
    names = [n for n in names if not n.startswith(f"{OBJECTIVES}/") and not n.endswith(".md")]
    return digest(*((name, content_hash(root / name)) for name in names if (root / name).is_file()))


def data_fingerprint(folder: Path) -> str:
    return truth.fingerprint(load_dataset(folder))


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
    root = objective.root
    if not (commit := head(root)):
        return None, None
    watched = ["src", "configs", "solution.py", f"objectives/{objective.slug}/scripts"]
    new = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *watched)
    sources = [name for name in new.split("\0") if name.endswith((".py", ".yaml"))]
    sources = [name for name in sources if (root / name).exists()]
    with tempfile.TemporaryDirectory() as scratch:  # an index of our own leaves the user's alone
        index = f"{scratch}/index"
        git(root, "read-tree", commit, GIT_INDEX_FILE=index)
        git(root, "add", "--force", "--intent-to-add", "--", *sources, GIT_INDEX_FILE=index)
        patch = git(root, "diff-index", "--patch", commit, "--", *watched, GIT_INDEX_FILE=index)
    return commit, save_patch(objective, os.fsencode(patch))


def save_patch(objective: Objective, patch: bytes) -> str | None:
    """Its path within `artifacts/`, unless it is empty."""
    if not patch:
        return None
    name = f"diffs/{hashlib.sha256(patch).hexdigest()[:12]}.diff"  # runs on one edit share a file
    files.write_bytes(objective.artifacts / name, patch)
    return name
