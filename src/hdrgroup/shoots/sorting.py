"""Groups a photographer's files: the pipeline, with any format in and EXIF as evidence."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hdrgroup.grouping import Grouping, Settings, Watcher, group_photos
from hdrgroup.grouping.arrays import Bytes, Floats, Indices
from hdrgroup.grouping.device import select
from hdrgroup.grouping.photos.read import THUMBNAIL, View, view_of
from hdrgroup.shoots import evidence
from hdrgroup.shoots.captures import Capture, read_capture, read_header
from hdrgroup.shoots.formats import missing_extra, pair_up, warn_of_missing_extras
from hdrgroup.shoots.pictures import read_picture
from hdrgroup.shoots.shoot import Frame, Group

PAIR_PAUSE = 2  # seconds. Namesakes further apart come from a counter that started again
UNSEEN_CONFIDENCE = 0.5  # at most, for a group that a blank frame joined or left

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ShootSettings(Settings):
    """The pipeline's settings and one more, under the keys of `configs/group.yaml`."""

    metadata: bool = True


def sort_photos(paths: Sequence[Path], settings: ShootSettings, watcher: Watcher) -> list[Group]:
    files = pair_up(paths)
    captures = [Capture()] * len(files)
    if settings.metadata:
        files = [frame for namesakes in files for frame in _shot_together(namesakes)]
        captures = _read_captures(files, settings, watcher)
    rows = {frame[0]: row for row, frame in enumerate(files)}
    looks: dict[int, evidence.Look] = {}

    def read(path: Path, view: View = THUMBNAIL) -> Bytes:
        least = view.width, view.height
        picture = view_of(read_picture(files[rows[path]], view.mode, least).image, view)
        if view == THUMBNAIL:
            looks[rows[path]] = evidence.Look.of(picture)
        return picture

    def advice(pairs: Indices) -> Floats:
        return np.array([evidence.advise(captures[a], captures[b]) for a, b in pairs], np.float32)

    found = group_photos(list(rows), settings, watcher, read=read, advice=advice)
    _warn_of_unreadable({files[row][0]: why for row, why in sorted(found.unreadable.items())})

    members, confidence = [list(group) for group in found.groups], list(found.confidence)
    homes = {row: number for number, group in enumerate(members) for row in group}
    for row, home in evidence.place_blanks(found.groups, looks, captures).items():
        members[homes[row]].remove(row)
        members[home].append(row)
        for changed in (homes[row], home):
            confidence[changed] = min(confidence[changed], UNSEEN_CONFIDENCE)

    lookalikes = {homes[row]: files[other][0] for row, other in _refused_merges(found)}
    return [
        Group(
            [
                Frame(files[row], looks[row].brightness if row in looks else None)
                for row in evidence.dark_to_bright(group, looks, captures)
            ],
            confidence[number],
            lookalikes.get(number),
        )
        for number, group in enumerate(members)
        if group
    ]


def _shot_together(namesakes: tuple[Path, ...]) -> list[tuple[Path, ...]]:
    if namesakes[1:]:
        pause = read_header(namesakes[0]).pause(read_header(namesakes[-1]))
        if pause and pause > PAIR_PAUSE:
            return [(path,) for path in namesakes]
    return [namesakes]


def _read_captures(
    files: Sequence[tuple[Path, ...]], settings: Settings, watcher: Watcher
) -> list[Capture]:
    device = select(settings.device, settings.workers)
    watcher.begin("metadata", len(files))
    captures = []
    for capture in device.map(read_capture, [frame[0] for frame in files]):
        captures.append(capture)
        watcher.advance(1)
    watcher.end()
    return evidence.without_stopped_clocks(captures)


def _warn_of_unreadable(reasons: dict[Path, str]) -> None:
    for path, reason in reasons.items():
        if not missing_extra(path):
            log.warning("%s is left in a group of its own: %s", path, reason)
    warn_of_missing_extras(reasons)


def _refused_merges(found: Grouping) -> list[tuple[int, int]]:
    """Rows from two groups that were compared and kept apart, both ways, the closest call last."""
    decisions = found.clustering.decisions
    order = np.argsort(decisions.odds)
    pairs = found.graph.rows[decisions.links[order[~decisions.merged[order]]]].tolist()
    return [pair for first, second in pairs for pair in ((first, second), (second, first))]
