"""Decides which folder of an export each file goes to, and under what name."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

from hdrgroup.shoots.captures import Capture
from hdrgroup.shoots.formats import is_raw
from hdrgroup.shoots.ordering import shooting_order, split_repeats
from hdrgroup.shoots.pairing import find_sidecars
from hdrgroup.shoots.pictures import read_size
from hdrgroup.shoots.shoot import Frame, Shoot

SINGLES = Path("singles")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Options:
    prefer: Literal["raw", "jpeg"] | None = None
    split_repeats: bool = False
    singles: Literal["folder", "apart", "skip"] = "folder"

    def chosen(self, frame: Frame) -> list[Path]:
        half = {None: slice(None), "jpeg": slice(1), "raw": slice(-1, None)}[self.prefer]
        return list(frame.files[half])


Folders = dict[Path, list[Frame]]


def arrange(shoot: Shoot, captures: Mapping[Path, Capture], options: Options) -> Folders:
    """A folder for each bracket, numbered in the order of shooting and named for its first file."""
    places = shooting_order(captures)
    brackets = [sorted(g.frames, key=lambda frame: places[frame.path]) for g in shoot.groups]
    if options.split_repeats:
        brackets = [part for frames in brackets for part in split_repeats(frames, captures)]
    brackets.sort(key=lambda frames: places[frames[0].path])
    if options.singles == "folder":
        return numbered(brackets)
    singles = [frames[0] for frames in brackets if len(frames) == 1]
    apart = {SINGLES: singles} if singles and options.singles == "apart" else {}
    return numbered([frames for frames in brackets if len(frames) > 1]) | apart


def numbered(brackets: Sequence[list[Frame]]) -> Folders:
    digits = max(len(str(len(brackets))), 3)
    return {
        Path(f"{number:0{digits}}_{min(frames[0].files).stem[:40].strip(' .')}"): frames
        for number, frames in enumerate(brackets, 1)
    }


def name_photos(folders: Folders, options: Options) -> dict[Path, Path]:
    """Sources by target. Files keep their names. A second file of one name gets a number first."""
    sources = {}
    for folder, frames in folders.items():
        taken: set[str] = set()  # many disks ignore letter case
        for source in sorted(path for frame in frames for path in options.chosen(frame)):
            names = (f"{turn}_{source.name}" if turn > 1 else source.name for turn in count(1))
            name = next(name for name in names if name.casefold() not in taken)
            taken.add(name.casefold())
            sources[folder / name] = source
    return sources


def name_sidecars(photos: Mapping[Path, Path]) -> dict[Path, Path]:
    """Each goes beside its photo, with the same number in front. Of namesakes, the RAW's wins."""
    sidecars = find_sidecars(photos.values())
    return {
        target.with_name(target.name.removesuffix(photo.name) + sidecar.name): sidecar
        for target, photo in sorted(photos.items(), key=lambda item: is_raw(item[1]))
        for sidecar in sidecars[photo]
    }


def warn_of_odd_sizes(shoot: Shoot, folders: Folders, options: Options) -> None:
    for folder, frames in folders.items():
        firsts = [options.chosen(frame)[0] for frame in frames if folder != SINGLES and frames[1:]]
        sizes = {path: size for path in firsts if (size := read_size(path))}
        counts = Counter(sizes.values())
        usual = max(counts, key=lambda size: (counts[size], size), default=(0, 0))
        for path, size in sizes.items():
            if size != usual:
                log.warning(
                    "%s has %d x %d pixels and the rest of %s %d x %d: mergers refuse unequal "
                    "frames, so split it off in the review",
                    *(shoot.name(path), *size, folder, *usual),
                )
