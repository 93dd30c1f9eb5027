"""The file under review: what the page is told of it, and how its corrections are saved."""

import hashlib
import os
import threading
from dataclasses import dataclass
from pathlib import Path

from hdrgroup import files
from hdrgroup.datasets.predictions import check_writable
from hdrgroup.errors import HdrGroupError
from hdrgroup.shoots.formats import warn_of_missing_extras
from hdrgroup.shoots.labels import check_labels_folder, labels_beside, write_labels
from hdrgroup.shoots.review.previews import shrunk
from hdrgroup.shoots.shoot import Frame, Group, Review, Shoot, printable
from hdrgroup.shoots.table import has_our_header, read_shoot, write_shoot


@dataclass(frozen=True)
class Strip:
    """A group as the page has it. Frames go by their keys."""

    frames: list[str]
    confidence: float | None
    lookalike: str | None
    review: Review


@dataclass(frozen=True)
class Draft:
    revision: str  # of the file that the page last saw
    groups: list[Strip]


class ReviewState:
    shoot: Shoot
    frames: dict[str, Frame]  # by key
    _revision: str

    def __init__(self, table: Path, photos: Path | None) -> None:
        self.table, self.labels, self._photos = table, labels_beside(table), photos
        self._lock = threading.Lock()
        self._read()
        check_writable(table)
        check_labels_folder(self.labels)
        warn_of_missing_extras(frame.path for frame in self.frames.values())

    def describe(self) -> dict[str, object]:
        """The file as it now is: what is left to review first, and the least confident first."""
        with self._lock:
            self._read()
            groups = sorted(self.shoot.by_name(), key=lambda g: (bool(g.review), g.confidence or 0))
            return {
                "title": printable(self.table.name),
                "revision": self._revision,
                "frames": {
                    key: {"names": [*map(self.shoot.name, f.files)], "brightness": f.brightness}
                    for key, f in self.frames.items()
                },
                "groups": [*map(_strip, groups)],
            }

    def save(self, draft: Draft) -> str:
        """Write the labels and the file, and return its new revision."""
        with self._lock:
            if not draft.revision == self._revision == _digest(self.table.read_bytes()):
                raise HdrGroupError(
                    f"{self.table} was changed in another tab or program: reload this page"
                )
            keys = [key for strip in draft.groups for key in strip.frames]
            if sorted(keys) != sorted(self.frames) or not all(s.frames for s in draft.groups):
                raise HdrGroupError("each frame must be in exactly one group: reload this page")
            shoot = Shoot(self.shoot.root, [*map(self._group, draft.groups)])
            write_labels(self.labels, shoot, shrunk)
            if not has_our_header(self.table):  # it may have columns that are not written back
                copy = self.table.with_suffix(f".{self._revision[:6]}.bak")
                files.write_bytes(copy, self.table.read_bytes())
            write_shoot(self.table, shoot)
            self.shoot, self._revision = shoot, _digest(self.table.read_bytes())
            return self._revision

    def _read(self) -> None:
        self.shoot = read_shoot(self.table, self._photos)
        self._revision = _digest(self.table.read_bytes())
        self.frames = {
            _key(frame.path): frame for group in self.shoot.groups for frame in group.frames
        }

    def _group(self, strip: Strip) -> Group:
        lookalike = self.frames.get(strip.lookalike or "")
        frames = [self.frames[key] for key in strip.frames]
        return Group(frames, strip.confidence, lookalike.path if lookalike else None, strip.review)


def _strip(group: Group) -> Strip:
    keys = [_key(frame.path) for frame in group.frames]
    lookalike = _key(group.lookalike) if group.lookalike else None
    return Strip(keys, group.confidence, lookalike, group.review)


def _key(path: Path) -> str:
    return _digest(os.fsencode(path))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
