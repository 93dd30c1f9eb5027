"""Keeps a shoot's reviewed groups as a data set, which `eval` and `train` take as it is."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

from hdrgroup import files
from hdrgroup.datasets.manifest import IMAGES, MANIFEST
from hdrgroup.datasets.predictions import write_rows
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.photos.read import UnreadableError
from hdrgroup.shoots.folder_marker import is_free, read_marker, write_marker
from hdrgroup.shoots.shoot import Frame, Shoot

HOLDS = "labels"
COLUMNS = ("filename", "group_id", "case")


def labels_beside(table: Path) -> Path:
    return table.with_suffix(".labels")


def check_labels_folder(folder: Path) -> None:
    if not is_free(folder) and read_marker(folder) != HOLDS:
        raise HdrGroupError(f"{folder} is where the labels go, and holds other files: rename it")


def write_labels(folder: Path, shoot: Shoot, shrink: Callable[[Frame], bytes]) -> None:
    """A small copy of each reviewed frame, with a manifest. A withdrawn label's copy is deleted."""
    check_labels_folder(folder)
    write_marker(folder, HOLDS)
    rows = []
    for number, group in enumerate(shoot.by_name(), 1):
        for frame in group.frames if group.review else ():
            try:
                copy = folder / IMAGES / _name(shoot, frame)
                if not copy.exists():
                    files.write_bytes(copy, shrink(frame))
            except (UnreadableError, FileNotFoundError):  # nothing to learn from
                continue
            rows.append((copy.name, number, group.review))
    if rows:
        write_rows(folder / MANIFEST, COLUMNS, rows)
    else:
        (folder / MANIFEST).unlink(missing_ok=True)
    listed = {name for name, _, _ in rows}
    for copy in (folder / IMAGES).glob(f"{'[0-9a-f]' * 24}.jpg"):
        if copy.name not in listed:
            copy.unlink()


def _name(shoot: Shoot, frame: Frame) -> str:
    """A name that tells a grouper nothing, and changes if the photo does."""
    stat = frame.path.stat()
    identity = os.fsencode(f"{shoot.name(frame.path)} {stat.st_size} {stat.st_mtime_ns}")
    return f"{hashlib.sha256(identity).hexdigest()[:24]}.jpg"
