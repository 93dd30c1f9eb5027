"""Keeps a copy of each protected file, and puts it back after an edit."""

import difflib
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from hdrgroup import files
from hdrgroup.fingerprints import digest
from hdrgroup.goals.protected import Pins, file_hash

LARGEST_COPY = 2**26  # bytes
DIFFED_BYTES, DIFF_CHARACTERS = 2**18, 20_000


@dataclass(frozen=True)
class Originals:
    workspace: Path
    store: Path

    def keep(self, names: Iterable[str]) -> None:
        """Photos are not copied. Nor is a link, as its target would stay changed."""
        for name in names:
            if _is_small_file(path := self.workspace / name) and not self._copy(name).exists():
                with files.replacing(self._copy(name)) as scratch:
                    shutil.copy(path, scratch)

    def can_undo(self, pins: Pins, name: str, how: str) -> bool:
        path = self.workspace / name
        if how != "deleted" and not (path.is_symlink() or _is_small_file(path)):
            return False
        if how != "added":
            return file_hash(self._copy(name)) == pins.hashes[name]
        # What lies behind a link to another folder is not ours to take away.
        inside = path.parent.resolve().is_relative_to(self.workspace.resolve())
        return inside or name in pins.hashes or str(Path(name).parent) in pins.datasets

    def set_aside(self, changes: Mapping[str, str], folder: Path) -> str:
        """Copy the edited files there, and return the start of their diff."""
        diff = ""
        for name in changes:
            if _is_small_file(path := self.workspace / name):
                with files.replacing(folder / name.lstrip("/").replace("..", "up")) as scratch:
                    shutil.copy(path, scratch)
            if len(diff) < DIFF_CHARACTERS:
                before, after = _lines(self._copy(name)), _lines(path)
                lines = difflib.unified_diff(before, after, name, name, lineterm="")
                diff += "".join(f"{line}\n" for line in lines)
        return diff[:DIFF_CHARACTERS]

    def restore(self, changes: Mapping[str, str]) -> None:
        for name, how in changes.items():
            if how == "added":
                (self.workspace / name).unlink(missing_ok=True)
            else:
                with files.replacing(self.workspace / name) as scratch:
                    shutil.copy(self._copy(name), scratch)

    def _copy(self, name: str) -> Path:
        return self.store / digest(name)


def _is_small_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink() and path.stat().st_size <= LARGEST_COPY


def _lines(path: Path) -> list[str]:
    if not path.is_file():
        return []
    with path.open("rb") as file:
        return file.read(DIFFED_BYTES).decode(errors="replace").splitlines()
