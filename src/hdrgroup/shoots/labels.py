"""Keeps a shoot's reviewed groups as a data set, which `eval` and `train` take as it is."""

import hashlib
import io
import os
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image

from hdrgroup import files
from hdrgroup.datasets.errata import named_ids
from hdrgroup.datasets.manifest import IMAGES, MANIFEST, read_labels
from hdrgroup.datasets.reviewed import SOURCES, Sources, label_key, members_of, read_sources
from hdrgroup.datasets.rewriting import back_up, rewrite_rows
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.photos.read import UnreadableError
from hdrgroup.shoots.folder_marker import is_free, read_marker, write_marker
from hdrgroup.shoots.shoot import CHECKED, Frame, Shoot

HOLDS = "labels"
COLUMNS = ("filename", "group_id", "case")
SAME_PICTURE = 16  # grey levels in any cell of a 32 x 32 grid: twice what saving again changes


def labels_beside(table: Path) -> Path:
    return table.with_suffix(".labels")


def check_labels_folder(folder: Path) -> None:
    if not is_free(folder) and read_marker(folder) != HOLDS:
        raise HdrGroupError(f"{folder} is where the labels go, and holds other files: rename it")


def write_labels(
    folder: Path, shoot: Shoot, shrink: Callable[[Frame], bytes]
) -> tuple[list[Frame], list[Frame]]:
    """A small copy of each checked frame, with a manifest.

    Returns the checked frames that have no copy, and those that now show another picture than
    their copy. If there is one of the latter, nothing is written.
    A copy is deleted with its label, but never while its photo is missing.
    """
    check_labels_folder(folder)
    images, manifest = folder / IMAGES, folder / MANIFEST
    listed = members_of(read_labels(manifest)) if manifest.exists() else {}
    before = read_sources(folder) or Sources(_copies_by_order(listed, shoot))
    checked = {shoot.name(f.path): f for g in shoot.groups if g.review in CHECKED for f in g.frames}
    wanted = checked.keys() | map(shoot.name, shoot.missing())
    copies = {n: c for n, c in before.copies.items() if n in wanted and (images / c).exists()}
    stamps, replaced = {name: before.stamps.get(name, copy) for name, copy in copies.items()}, []
    for name in sorted(checked.keys() & copies.keys()):
        with suppress(UnreadableError, FileNotFoundError):  # then the copy stands
            if (stamp := _name(shoot, frame := checked[name])) != stamps[name]:
                if not _same_picture(shrink(frame), (images / copies[name]).read_bytes()):
                    replaced.append(frame)
                stamps[name] = stamp
    if not replaced:
        write_marker(folder, HOLDS)
        for name in sorted(checked.keys() - copies.keys()):
            with suppress(UnreadableError, FileNotFoundError):
                files.write_bytes(
                    images / (copy := _name(shoot, checked[name])), shrink(checked[name])
                )
                copies[name] = stamps[name] = copy
        ids = before.ids or {label_key(names): label for label, names in listed.items()}
        if any(ids.get(label_key(names)) != label for label, names in listed.items()):
            back_up(manifest)  # which was regrouped by hand
        _list(folder, shoot, Sources(copies, stamps, ids, sorted(checked.keys() - copies.keys())))
    return [frame for name, frame in checked.items() if name not in copies], replaced


def _list(folder: Path, shoot: Shoot, sources: Sources) -> None:
    """A label keeps its id for as long as it has the same frames, since errata refer to it."""
    rows, taken = [], {*sources.ids.values(), *named_ids(folder)}
    for number, group in enumerate(shoot.by_name(), 1):
        copies = [*filter(None, (sources.copies.get(shoot.name(f.path)) for f in group.frames))]
        if copies and group.review in CHECKED:
            free = (each for each in map(str, count(number)) if each not in taken)
            taken.add(label := sources.ids.setdefault(label_key(copies), next(free)))
            rows += [(copy, label, group.review) for copy in copies]
    files.save(folder / SOURCES, sources)
    rewrite_rows(folder / MANIFEST, COLUMNS, rows)
    if not rows:
        (folder / MANIFEST).unlink()
    wanted = set(sources.copies.values())
    for copy in (folder / IMAGES).glob(f"{'[0-9a-f]' * 24}.jpg"):
        if copy.name not in wanted:
            copy.unlink()


def _copies_by_order(listed: dict[str, list[str]], shoot: Shoot) -> dict[str, str]:
    """Version 0.1 noted no sources, and listed the copies in the order of the CSV."""
    copies: dict[str, str] = {}
    for place, group in enumerate(shoot.by_name(), 1):
        if len(found := listed.get(str(place), [])) == len(group.frames):
            copies.update(zip((shoot.name(f.path) for f in group.frames), found, strict=True))
    there = {copy for names in listed.values() for copy in names}
    named = {shoot.name(f.path): _name(shoot, f) for f in shoot.frames if f.path.exists()}
    return copies | {name: copy for name, copy in named.items() if copy in there}


def _same_picture(*jpegs: bytes) -> bool:
    """A photo that was copied, tagged, saved again or turned still shows the same picture."""
    grids = (Image.open(io.BytesIO(jpeg)).convert("L").resize((32, 32)) for jpeg in jpegs)
    one, other = (np.asarray(grid, int) for grid in grids)
    return any(abs(np.rot90(one, turns) - other).max() <= SAME_PICTURE for turns in range(4))


def _name(shoot: Shoot, frame: Frame) -> str:
    """A name that tells a grouper nothing, and changes if the photo does."""
    stat = frame.path.stat()
    identity = os.fsencode(f"{shoot.name(frame.path)} {stat.st_size} {stat.st_mtime_ns}")
    return f"{hashlib.sha256(identity).hexdigest()[:24]}.jpg"
