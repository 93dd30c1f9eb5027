"""Tells what has changed in a workspace, committed or not, with a git store of our own.

The user's repository is never touched, and there need not be one.
"""

import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hdrgroup import files
from hdrgroup.git import git

UNCOUNTED = ("artifacts/", ".hdrgroup/", "/data/*/", ".venv/", "__pycache__/", ".DS_Store", "._*")
LARGEST_FILE = 2**20  # bytes. Of a larger one, only the size and the time are kept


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
        large = self._large_files()
        paths = "\0".join([".", *(f":(exclude,literal){name}" for name in large)])
        words = "--all", "--ignore-errors", "--pathspec-from-file=-", "--pathspec-file-nul"
        self._git("add", *words, given=paths, allowed=1)  # 1: a file could not be read
        if large:
            blobs = (f"blob\nmark :1\ndata {len(t)}\n{t}get-mark :1\n" for t in large.values())
            ids = self._git("fast-import", "--quiet", given="".join(blobs)).split()
            entries = (f"100644 {id_}\t{name}\0" for id_, name in zip(ids, large, strict=True))
            self._git("update-index", "-z", "--index-info", given="".join(entries))
        return self._git("write-tree").strip()

    def names(self, snapshot: str) -> list[str]:
        return self._git("ls-tree", "-r", "-z", "--name-only", snapshot).split("\0")[:-1]

    def changed(self, before: str, after: str) -> list[str]:
        names = self._git("diff-tree", "-r", "-z", "--name-only", before, after)
        return names.split("\0")[:-1]

    def diff(self, before: str, after: str) -> str:
        """A list of the files, then the patch."""
        patch = self._git("diff-tree", "-r", "--stat", "--patch", before, after)
        return patch.encode(errors="replace").decode()

    def _large_files(self) -> dict[str, str]:
        """A line about each, by name, which stands in for its content."""
        found = {}
        for name in self._git("ls-files", "-z", "-c", "-o", "--exclude-standard").split("\0")[:-1]:
            with suppress(OSError):
                status = (self.workspace / name).lstat()
                if stat.S_ISREG(status.st_mode) and status.st_size > LARGEST_FILE:
                    found[name] = f"{status.st_size:,} bytes, written at {status.st_mtime_ns}\n"
        return found

    def _git(self, *words: str, given: str = "", allowed: int = 0) -> str:
        places = {"GIT_DIR": str(self.store), "GIT_WORK_TREE": str(self.workspace.absolute())}
        plain = {"GIT_LITERAL_PATHSPECS": "0", "LC_ALL": "C"}  # so that a full disk is recognised
        return git(self.workspace, *words, given=given, allowed=allowed, **places, **plain)
