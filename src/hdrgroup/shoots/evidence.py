"""Weighs what the camera noted. It settles what pictures leave open, and never overrules them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from hdrgroup.grouping.arrays import Bytes
from hdrgroup.shoots.captures import Capture

MOST_ADVICE = 3.0  # log odds. Clear pictures lie beyond 5, either way
# Log odds by the pause between two frames: one burst, time to pick up a flash, another visit.
PAUSES, PAUSE_ODDS = (2, 10, 45, 180), (1.5, 0, 0, -MOST_ADVICE)
FASTEST_BURST = 25  # more frames than this with one time stamp come from a stopped clock
BLANK_PAUSE = 10  # seconds within which a blank frame may belong to a bracket
SAME_EXPOSURE = 0.2  # stops
CLEARLY_DARKER = 2.0  # grey levels


@dataclass(frozen=True)
class Look:
    brightness: float  # the mean grey level
    showing: float  # the share of the frame that stands out from black, or from white

    @classmethod
    def of(cls, thumbnail: Bytes) -> "Look":
        showing = min((thumbnail > 16).mean(), (thumbnail < 243).mean())
        return cls(float(thumbnail.mean()), float(showing))

    @property
    def faint(self) -> bool:
        return self.showing < 0.01

    @property
    def blank(self) -> bool:
        return self.showing < 0.0005


def without_stopped_clocks(captures: Sequence[Capture]) -> list[Capture]:
    counts = Counter(capture.time for capture in captures)
    return [replace(c, time=None) if counts[c.time] > FASTEST_BURST else c for c in captures]


def advise(first: Capture, second: Capture) -> float:
    """Log odds to add to the pictures' own, that two frames are of one group."""
    if first.other_equipment(second):
        return -MOST_ADVICE
    pause, stops = first.pause(second), first.stops_over(second)
    odds = 0.0 if pause is None else float(np.interp(pause, PAUSES, PAUSE_ODDS))
    repeated = stops is not None and abs(stops) < SAME_EXPOSURE  # as when the next bracket starts
    return min(odds, 0) if repeated else odds


def place_blanks(
    groups: Sequence[Sequence[int]], looks: dict[int, Look], captures: Sequence[Capture]
) -> dict[int, int]:
    """A better group for each frame that shows nothing, or shows little and found no company."""
    seen = [[row for row in rows if row in looks and not looks[row].faint] for rows in groups]
    shots = [[captures[row] for row in rows] for rows in seen]
    moves = {}
    for number, rows in enumerate(groups):
        for row in rows:
            if row in looks and (looks[row].blank or not seen[number]) and captures[row].time:
                home = _home(captures[row], looks[row].brightness > 128, shots)
                if home is not None and home != number:
                    moves[row] = home
    return moves


def _home(blank: Capture, white: bool, groups: Sequence[Sequence[Capture]]) -> int | None:
    """The group shot nearest in time whose exposures the frame extends, unless two tie."""
    candidates = []
    for number, shots in enumerate(groups):
        pauses = [pause for shot in shots if (pause := blank.pause(shot)) is not None]
        if not pauses or min(pauses) > BLANK_PAUSE or any(map(blank.other_equipment, shots)):
            continue
        steps = [stops for shot in shots if (stops := blank.stops_over(shot)) is not None]
        if all((stops if white else -stops) > SAME_EXPOSURE for stops in steps):
            candidates.append((min(pauses), number))
    candidates.sort()
    tied = (
        len(candidates) > 1 and candidates[1][0] - candidates[0][0] < 1
    )  # most clocks tell whole seconds
    return candidates[0][1] if candidates and not tied else None


def dark_to_bright(
    rows: Sequence[int], looks: dict[int, Look], captures: Sequence[Capture]
) -> list[int]:
    """By the exposure settings, which tell clipped frames apart, unless the pictures disagree."""
    if len(rows) == 1:
        return list(rows)
    by_picture = sorted(rows, key=lambda row: looks[row].brightness)
    stops = {row: captures[row].stops_over(captures[rows[0]]) for row in rows}
    by_settings = sorted(by_picture, key=lambda row: stops[row] or 0)
    falls = (looks[a].brightness - looks[b].brightness for a, b in pairwise(by_settings))
    return by_picture if None in stops.values() or max(falls) > CLEARLY_DARKER else by_settings
