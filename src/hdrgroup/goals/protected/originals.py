"""Keeps a copy of each protected file, and puts it back after an edit."""

import difflib
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from hdrgroup import files
from hdrgroup.errors import HdrGroupError
from hdrgroup.fingerprints import digest
from hdrgroup.goals.protected import Pins, file_hash

LARGEST_COPY = 2**26  # bytes
DIFFED_BYTES, DIFF_CHARACTERS = 2**18, 20_000


@dataclass(frozen=True)
class Originals:
    workspace: Path
    store: Path

    def keep(self, names: Iterable[str]) -> None:
        for name in names:
            _mirror(self.workspace / name, self.copy(name))

    def can_undo(self, pins: Pins, name: str, how: str) -> bool:
        path = self.workspace / name
        if how != "deleted" and not (path.is_symlink() or _is_small_file(path)):
            return False
        if how != "added":  # what a link led to would stay changed
            copy = self.copy(name)
            return not copy.is_symlink() and file_hash(copy) == pins.hashes[name]
        # What lies behind a link to another folder is not ours to take away.
        inside = path.parent.resolve().is_relative_to(self.workspace.resolve())
        return inside or name in pins.hashes or str(Path(name).parent) in pins.datasets

    def set_aside(self, changes: Mapping[str, str], folder: Path) -> str:
        """Copy the edited files there, and return the start of their diff."""
        folder.mkdir(parents=True, exist_ok=True)
        diff = ""
        for name in changes:
            _mirror(path := self.workspace / name, _aside(folder, name))
            if len(diff) < DIFF_CHARACTERS:
                before, after = _lines(self.copy(name)), _lines(path)
                lines = difflib.unified_diff(before, after, name, name, lineterm="")
                diff += "".join(f"{line}\n" for line in lines)
        return diff[:DIFF_CHARACTERS]

    def restore(self, changes: Mapping[str, str]) -> None:
        for name in changes:
            _mirror(self.copy(name), self.workspace / name)

    def bring_back(self, pins: Pins, names: Iterable[str], folder: Path) -> None:
        """Make again the edit that was set aside there, unless that would lose a later one."""
        edit = {self.workspace / name: _aside(folder, name) for name in names}
        for name in names:
            path = self.workspace / name
            if file_hash(path) not in (pins.hashes.get(name, ""), file_hash(edit[path])):
                raise HdrGroupError(f"{name} has changed since: merge the edit from {folder}")
        for path, copy in edit.items():
            _mirror(copy, path)

    def copy(self, name: str) -> Path:
        return self.store / digest(name)


def _aside(folder: Path, name: str) -> Path:
    return folder / name.lstrip("/").replace("..", "up")


def _mirror(source: Path, target: Path) -> None:
    """Copy a link or a small file. For anything else, such as photos, leave no copy."""
    if source.is_symlink() or _is_small_file(source):
        with files.replacing(target) as scratch:
            shutil.copy(source, scratch, follow_symlinks=False)
    else:
        target.unlink(missing_ok=True)


def _is_small_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and path.stat().st_size <= LARGEST_COPY


def _lines(path: Path) -> list[str]:
    if not path.is_file():
        return []
    with path.open("rb") as file:
        return file.read(DIFFED_BYTES).decode(errors="replace").splitlines()
