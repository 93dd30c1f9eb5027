"""The file under review: what the page is told of it, and how its corrections are saved."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from hdrgroup import files
from hdrgroup.datasets.predictions import check_writable
from hdrgroup.datasets.tables import as_typed
from hdrgroup.errors import HdrGroupError
from hdrgroup.fingerprints import digest
from hdrgroup.grouping import Watcher
from hdrgroup.shoots.formats import warn_of_missing_extras
from hdrgroup.shoots.labels import check_labels_folder, labels_beside, write_labels
from hdrgroup.shoots.lookalikes import Lookalikes
from hdrgroup.shoots.notes import read_edges, read_notes
from hdrgroup.shoots.review.previews import shrunk
from hdrgroup.shoots.review.server import ConflictError
from hdrgroup.shoots.shoot import CHECKED, Group, Review, Shoot, printable
from hdrgroup.shoots.table import has_our_header, locked, read_shoot, write_shoot


@dataclass(frozen=True)
class Strip:
    """A group as the page has it. Frames go by their keys."""

    frames: list[str]
    confidence: float | None
    review: Review
    lookalike: str | None = None


@dataclass(frozen=True)
class Draft:
    revision: str  # of the groups that the page last saw saved
    groups: list[Strip]


class ReviewState:
    def __init__(self, table: Path, photos: Path | None, watcher: Watcher | None = None) -> None:
        self.file, self.labels, self._lock = table, labels_beside(table), threading.Lock()
        shoot = read_shoot(table, photos)
        check_writable(table)
        check_labels_folder(self.labels)
        warn_of_missing_extras(frame.path for frame in shoot.frames)
        if photos:  # to remember them
            with locked(table):
                self._write(read_shoot(table, photos))
        self._content: bytes | None = None
        self._root: Path | None = None
        self._refresh(watcher)

    def describe(self) -> dict[str, object]:
        """The file as it now is: what is left to check first, and the least confident first."""
        with self._lock:
            self._refresh()
            groups = self.shoot.by_name()
            groups.sort(key=lambda group: (group.review in CHECKED, group.confidence or 0))
            return {
                "title": printable(self.file.name),
                "revision": self._revision,
                "frames": {
                    key: {"names": [*map(self.shoot.name, f.files)], "brightness": f.brightness}
                    for key, f in self.frames.items()
                },
                "groups": [*map(self._strip, groups)],
            }

    def status(self) -> dict[str, object]:
        """What can change without the page, and each group's lookalike, by its lowest key."""
        with self._lock:
            self._refresh()
            return {
                "revision": self._revision,
                "folder": printable(str(self.shoot.root)),
                "missing": [key for key, frame in self.frames.items() if frame.missing],
                "closest": self._closest,
            }

    def save(self, body: bytes) -> str:
        """Write the file and the labels, and return the new revision."""
        draft = msgspec.json.decode(body, type=Draft)
        with self._lock:
            with locked(self.file):
                self._refresh()
                # The second is a save that is sent again, as its answer was lost.
                if self._revision not in (draft.revision, _revision(draft.groups)):
                    raise ConflictError(f"{self.file} was changed in another tab or program")
                keys = [key for strip in draft.groups for key in strip.frames]
                if sorted(keys) != sorted(self.frames) or not all(s.frames for s in draft.groups):
                    raise HdrGroupError("each frame must be in exactly one group: reload this page")
                groups = self._lookalikes.noted([*map(self._group, draft.groups)])
                self._write(Shoot(self.shoot.root, groups))
            self._refresh()
            return self._revision

    def finish(self) -> None:
        with self._lock:
            self._content = None  # photos may have come back since the last save
            self._refresh()

    def _write(self, shoot: Shoot) -> None:
        if not has_our_header(self.file):  # it may have columns that are not written back
            content = self.file.read_bytes()
            files.write_bytes(self.file.with_suffix(f".{digest(content)[:6]}.bak"), content)
        write_shoot(self.file, shoot)

    def _refresh(self, watcher: Watcher | None = None) -> None:
        """Follow the file, whoever has written it, and have the labels follow it too."""
        if (content := self.file.read_bytes()) == self._content:
            return
        self.shoot = shoot = read_shoot(self.file)
        self.frames = {self._key(frame.path): frame for frame in shoot.frames}
        if self._root != shoot.root:
            self._root, self._notes = shoot.root, read_notes(self.file, shoot)
            self._unreadable: set[Path] = set()
            self._lookalikes = Lookalikes(self._notes.edges)
        known = self._notes.edges.keys() | self._unreadable
        if unseen := [f for f in shoot.frames if f.path not in known and not f.missing]:
            self._notes.edges.update(read_edges(unseen, watcher or Watcher()))
            self._unreadable |= {frame.path for frame in unseen} - self._notes.edges.keys()
            self._lookalikes = Lookalikes(self._notes.edges)
        self._closest = self._describe_closest(shoot.groups)
        if self.labels.exists() or any(group.review in CHECKED for group in shoot.groups):
            write_labels(self.labels, shoot, shrunk)
        self._content, self._revision = content, _revision([*map(self._strip, shoot.groups)])

    def _describe_closest(self, groups: Sequence[Group]) -> dict[str, object]:
        members = [group.members for group in groups]
        return {
            min(map(self._key, one)): {
                "key": self._key(min(members[found[0]])),
                "likeness": found[1],
                **self._notes.call(one, members[found[0]]),
            }
            for one, found in zip(members, self._lookalikes.closest(members), strict=True)
            if found
        }

    def _group(self, strip: Strip) -> Group:
        return Group(
            [self.frames[key] for key in strip.frames], strip.confidence, None, strip.review
        )

    def _strip(self, group: Group) -> Strip:
        changed = self._notes.is_changed(group.members)  # an edit by hand leaves the old figure
        keys = [self._key(frame.path) for frame in group.frames]
        lookalike = self._key(group.lookalike) if group.lookalike else None
        return Strip(keys, None if changed else group.confidence, group.review, lookalike)

    def _key(self, path: Path) -> str:
        """It outlasts a restart, and a move of the photos."""
        return digest(as_typed(self.shoot.name(path)))[:16]


def _revision(strips: Sequence[Strip]) -> str:
    return digest(sorted((sorted(strip.frames), strip.review) for strip in strips))
