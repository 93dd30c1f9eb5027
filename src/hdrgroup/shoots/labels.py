"""Keeps a shoot's reviewed groups as a data set, which `eval` and `train` take as it is."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hdrgroup import files
from hdrgroup.datasets.manifest import IMAGES, MANIFEST, read_labels
from hdrgroup.datasets.predictions import write_rows
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.photos.read import UnreadableError
from hdrgroup.shoots.folder_marker import is_free, read_marker, write_marker
from hdrgroup.shoots.shoot import CHECKED, Frame, Shoot

HOLDS = "labels"
COLUMNS = ("filename", "group_id", "case")
SOURCES = ".sources.json"


@dataclass(frozen=True)
class _Sources:
    copies: dict[str, str]  # the name of each photo's copy


def labels_beside(table: Path) -> Path:
    return table.with_suffix(".labels")


def check_labels_folder(folder: Path) -> None:
    if not is_free(folder) and read_marker(folder) != HOLDS:
        raise HdrGroupError(f"{folder} is where the labels go, and holds other files: rename it")


def write_labels(folder: Path, shoot: Shoot, shrink: Callable[[Frame], bytes]) -> None:
    """A small copy of each checked frame, with a manifest.

    A copy is deleted with its label, but never while its photo is missing.
    """
    check_labels_folder(folder)
    write_marker(folder, HOLDS)
    known = _known_copies(folder, shoot)
    missing = {shoot.name(path) for path in shoot.missing()}
    kept = {name: copy for name, copy in known.items() if name in missing}
    rows = []
    for number, group in enumerate(shoot.by_name(), 1):
        for frame in group.frames if group.review in CHECKED else ():
            name = shoot.name(frame.path)
            with suppress(UnreadableError, FileNotFoundError):  # then an earlier copy stands
                copy = folder / IMAGES / _name(shoot, frame)
                if not copy.exists():
                    files.write_bytes(copy, shrink(frame))
                known[name] = copy.name
            if name in known:
                kept[name] = known[name]
                rows.append((known[name], number, group.review))
    files.save(folder / SOURCES, _Sources(kept))
    if rows:
        write_rows(folder / MANIFEST, COLUMNS, rows)
    else:
        (folder / MANIFEST).unlink(missing_ok=True)
    wanted = set(kept.values())
    for copy in (folder / IMAGES).glob(f"{'[0-9a-f]' * 24}.jpg"):
        if copy.name not in wanted:
            copy.unlink()


def _known_copies(folder: Path, shoot: Shoot) -> dict[str, str]:
    copies: dict[str, str] = {}
    if (folder / SOURCES).exists():
        copies = files.load(folder / SOURCES, _Sources, "delete it").copies
    elif (folder / MANIFEST).exists():  # version 0.1 listed the copies in the order of the CSV
        listed: dict[str, list[str]] = {}
        for copy, number in read_labels(folder / MANIFEST).items():
            listed.setdefault(number, []).append(copy)
        for place, group in enumerate(shoot.by_name(), 1):
            names = [shoot.name(frame.path) for frame in group.frames]
            if len(found := listed.get(str(place), [])) == len(names):
                copies.update(zip(names, found, strict=True))
    return {name: copy for name, copy in copies.items() if (folder / IMAGES / copy).exists()}


def _name(shoot: Shoot, frame: Frame) -> str:
    """A name that tells a grouper nothing, and changes if the photo does."""
    stat = frame.path.stat()
    identity = os.fsencode(f"{shoot.name(frame.path)} {stat.st_size} {stat.st_mtime_ns}")
    return f"{hashlib.sha256(identity).hexdigest()[:24]}.jpg"
