"""Tells what has changed in a workspace, committed or not, with a git store of our own.

The user's repository is never touched, and there need not be one.
"""

from dataclasses import dataclass
from pathlib import Path

from hdrgroup import files
from hdrgroup.git import git

UNCOUNTED = ("artifacts/", ".hdrgroup/", "/data/*/", ".venv/", "__pycache__/")


@dataclass(frozen=True)
class Snapshots:
    workspace: Path
    store: Path

    def take(self) -> str:
        """The id of the workspace's content, less what `.gitignore` and `UNCOUNTED` name."""
        if not (self.store / "info/exclude").exists():
            self._git("init", "--template=")
            files.write_text(self.store / "info/exclude", "\n".join(UNCOUNTED))
        (self.store / "index.lock").unlink(missing_ok=True)  # left by a crash
        self._git("add", "--all", "--ignore-errors", allowed=1)  # 1: a file could not be read
        return self._git("write-tree").strip()

    def changed(self, before: str, after: str) -> list[str]:
        names = self._git("diff-tree", "-r", "-z", "--name-only", before, after)
        return names.split("\0")[:-1]

    def diff(self, before: str, after: str) -> str:
        """A list of the files, then the patch."""
        return self._git("diff-tree", "-r", "--stat", "--patch", before, after)

    def _git(self, *words: str, allowed: int = 0) -> str:
        places = {"GIT_DIR": str(self.store), "GIT_WORK_TREE": str(self.workspace.absolute())}
        output = git(self.workspace, *words, given="", allowed=allowed, **places)
        return output.encode(errors="replace").decode()
