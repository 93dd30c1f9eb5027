"""Groups a photographer's files: the pipeline, with any format in and EXIF as evidence."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hdrgroup.grouping import Grouping, Settings, Watcher, group_photos
from hdrgroup.grouping.arrays import Bytes, Floats, Indices
from hdrgroup.grouping.photos.read import THUMBNAIL, View, view_of
from hdrgroup.grouping.stages import Stages
from hdrgroup.shoots import evidence, formats
from hdrgroup.shoots.blanks import place_blanks
from hdrgroup.shoots.bursts import hold_bursts
from hdrgroup.shoots.captures import Capture, read_capture, read_captures, read_header
from hdrgroup.shoots.lookalikes import Lookalikes
from hdrgroup.shoots.looks import Look
from hdrgroup.shoots.notes import Notes
from hdrgroup.shoots.pairing import pair_up, side_by_side
from hdrgroup.shoots.pictures import read_picture
from hdrgroup.shoots.shoot import Frame, Group
from hdrgroup.shoots.turns import find_turns

PAIR_PAUSE = 2  # seconds. Namesakes further apart come from a counter that started again
UNSEEN_CONFIDENCE = 0.5  # at most, for a group that did not come from the pictures alone

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ShootSettings(Settings):
    """The pipeline's settings and one more, under the keys of `configs/group.yaml`."""

    metadata: bool = True


@dataclass
class _Reader:
    """Reads frames for the pipeline, and notes by row what it sees."""

    files: dict[Path, tuple[int, tuple[Path, ...]]]
    looks: dict[int, Look] = field(default_factory=dict)
    upright: set[int] = field(default_factory=set)
    turns: dict[int, int] = field(default_factory=dict)

    def __call__(self, path: Path, view: View = THUMBNAIL) -> Bytes:
        row, files = self.files[path]
        image = read_picture(files, view.mode, (view.width, view.height)).image
        if image.height > image.width:
            self.upright.add(row)
        picture = view_of(image, view)
        if row in self.turns:
            picture = np.flip(picture, self.turns[row]).copy()
        if view == THUMBNAIL:
            self.looks[row] = Look.of(picture)
        return picture


def sort_photos(
    paths: Sequence[Path], settings: ShootSettings, watcher: Watcher
) -> tuple[list[Group], Notes]:
    photos = [*filter(formats.is_photo, paths)]
    files = pair_up(photos, _shot_together if settings.metadata else side_by_side)
    firsts = [frame[0] for frame in files]
    captures = [Capture()] * len(files)
    if settings.metadata and files:
        captures = read_captures(firsts, watcher, settings.workers)

    def advice(pairs: Indices) -> Floats:
        return np.array([evidence.advise(captures[a], captures[b]) for a, b in pairs], np.float32)

    read = _Reader({frame[0]: (row, frame) for row, frame in enumerate(files)})
    found, looks = group_photos(firsts, settings, watcher, Stages(read), advice), read.looks
    if turns := find_turns(found.groups, looks, read.upright):
        read.turns = turns
        found = group_photos(firsts, settings, watcher, Stages(read), advice)

    rated = dict(zip(map(tuple, found.groups), found.confidence, strict=True))
    for rule in (hold_bursts, place_blanks):
        rated = _moved(rated, rule([*rated], looks, captures))

    unreadable = {firsts[row]: why for row, why in sorted(found.photos.unreadable.items())}
    passed_over = _warn(paths, unreadable)
    groups = [
        Group(
            [
                Frame(files[row], looks[row].brightness if row in looks else None)
                for row in evidence.dark_to_bright(rows, looks, captures)
            ],
            confidence,
        )
        for rows, confidence in rated.items()
        if firsts[rows[0]] not in passed_over
    ]
    numbers = {frame.path: number for number, group in enumerate(groups) for frame in group.frames}
    edges = {firsts[row]: looks[row].edges for row in sorted(looks)}
    notes = Notes(edges, numbers, refused_merges(found, [*map(numbers.get, firsts)]))
    return Lookalikes(edges).noted(groups), notes


def refused_merges(found: Grouping, numbers: Sequence[int | None]) -> dict[tuple[int, int], float]:
    """For groups that were compared and kept apart, by number: the chance that they are one."""
    decisions = found.clustering.decisions
    order = np.argsort(decisions.odds)
    refused = order[~decisions.merged[order]]
    chances = 1 / (1 + np.exp(-decisions.odds[refused].clip(-30, 30)))
    pairs = found.graph.rows[decisions.links[refused]].tolist()
    ends = (sorted(numbers[row] or 0 for row in pair) for pair in pairs)
    return {(low, high): chance for (low, high), chance in zip(ends, chances.tolist(), strict=True)}


def _shot_together(first: Path, raw: Path) -> bool:
    """Namesakes side by side are a pair unless EXIF denies it, and others only if it says so."""
    near = side_by_side(first, raw)
    one, other = map(read_header if near else read_capture, (first, raw))
    if (pause := one.pause(other)) is None:
        return near
    return pause <= PAIR_PAUSE and (near or not one.other_equipment(other))


def _moved(
    rated: dict[tuple[int, ...], float], moves: Iterable[tuple[list[int], int | None]]
) -> dict[tuple[int, ...], float]:
    """The groups and their confidence, after some rows have joined another row or gone apart."""
    labels = {row: number for number, rows in enumerate(rated) for row in rows}
    confidence = {row: each for rows, each in rated.items() for row in rows}
    for new, (rows, beside) in enumerate(moves, len(rated)):
        labels |= dict.fromkeys(rows, new if beside is None else labels[beside])
    members: dict[int, list[int]] = {}
    for row, label in labels.items():
        members.setdefault(label, []).append(row)
    return {
        rows: rated.get(rows, min(UNSEEN_CONFIDENCE, *(confidence[row] for row in rows)))
        for rows in map(tuple, members.values())
    }


def _warn(paths: Sequence[Path], unreadable: dict[Path, str]) -> set[Path]:
    """Of each file that could not be read. Returns those that are left out of the groups."""
    passed_over = {path for path in paths if not formats.is_photo(path)}
    passed_over.update(filter(formats.is_rare, unreadable))
    alone = [path for path in unreadable if path not in passed_over]
    for path in alone:
        if not formats.missing_extra(path):
            log.warning("%s is left in a group of its own: %s", path, unreadable[path])
    formats.warn_of_missing_extras(alone)
    formats.warn_of_passed_over(passed_over)
    return passed_over
