"""The file under review: what the page is told of it, and how its corrections are saved."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from hdrgroup.datasets.csv_reader import as_typed
from hdrgroup.datasets.predictions import check_writable
from hdrgroup.errors import HdrGroupError
from hdrgroup.fingerprints import digest
from hdrgroup.grouping import Watcher
from hdrgroup.shoots.formats import warn_of_missing_extras
from hdrgroup.shoots.labels import check_labels_folder, labels_beside, write_labels
from hdrgroup.shoots.lookalikes import Lookalikes
from hdrgroup.shoots.notes import read_edges, read_notes
from hdrgroup.shoots.review.previews import shrunk, stamps
from hdrgroup.shoots.review.server import ConflictError
from hdrgroup.shoots.shoot import CHECKED, Frame, Group, Review, Shoot, printable
from hdrgroup.shoots.table import locked, read_shoot, write_shoot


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
    shoot: Shoot

    def __init__(self, table: Path, photos: Path | None, watcher: Watcher | None = None) -> None:
        self.file, self.labels, self._lock = table, labels_beside(table), threading.Lock()
        shoot = read_shoot(table, photos)
        check_writable(table)
        check_labels_folder(self.labels)
        warn_of_missing_extras(frame.path for frame in shoot.frames)
        self._photos = photos
        self._seen: object = None
        self._root: Path | None = None
        self._refresh(watcher)
        if photos and not self.replaced:  # to remember them
            with locked(table):
                write_shoot(table, read_shoot(table, photos))
            self._photos = None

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
                "unlabelled": [self._key(frame.path) for frame in self.unlabelled],
                "replaced": [self._key(frame.path) for frame in self.replaced],
                "refusal": self.refusal(),
                "closest": self._closest,
            }

    def refusal(self) -> str | None:
        """Why nothing may be changed now."""
        if not self.replaced:
            return None
        return printable(
            f"{self.shoot.root} holds other pictures than those that were confirmed "
            f"({len(self.replaced):,}, such as {self.shoot.name(self.replaced[0].path)}), so "
            "nothing is changed. Put the confirmed photos back, or give their folder with "
            f"--photos. To review the new pictures, empty their review cells in {self.file.name}"
        )

    def save(self, body: bytes) -> str:
        """Write the file and the labels, and return the new revision."""
        draft = msgspec.json.decode(body, type=Draft)
        with self._lock:
            with locked(self.file):
                self._refresh()
                if refusal := self.refusal():
                    raise HdrGroupError(refusal)
                # The second is a save that is sent again, as its answer was lost.
                if self._revision not in (draft.revision, _revision(draft.groups)):
                    raise ConflictError(f"{self.file} was changed in another tab or program")
                keys = [key for strip in draft.groups for key in strip.frames]
                if sorted(keys) != sorted(self.frames) or not all(s.frames for s in draft.groups):
                    raise HdrGroupError("each frame must be in exactly one group: reload this page")
                groups = self._lookalikes.noted([*map(self._group, draft.groups)])
                write_shoot(self.file, Shoot(self.shoot.root, groups))
            self._refresh()
            return self._revision

    def finish(self) -> None:
        with self._lock:
            self._refresh()

    def _refresh(self, watcher: Watcher | None = None) -> None:
        """Follow the file and the photos, whoever changes them, and have the labels follow too."""
        content = self.file.read_bytes()
        if self._seen and self._seen == (content, [*map(stamps, self.shoot.frames)]):
            return
        self.shoot = shoot = read_shoot(self.file, self._photos)
        self._seen, seen = None, (content, [*map(stamps, shoot.frames)])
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
        self.unlabelled: list[Frame] = []  # checked, but missing or unreadable ever since
        self.replaced: list[Frame] = []  # checked, when their names had other pictures
        if self.labels.exists() or any(group.review in CHECKED for group in shoot.groups):
            self.unlabelled, self.replaced = write_labels(self.labels, shoot, shrunk)
        self._seen, self._revision = seen, _revision([*map(self._strip, shoot.groups)])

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
