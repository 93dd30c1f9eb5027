"""Puts frames in the order of shooting, and finds where a bracket was shot again."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from statistics import median

from hdrgroup.shoots.bursts import starts_again
from hdrgroup.shoots.captures import SAME_EXPOSURE, Capture
from hdrgroup.shoots.shoot import Frame

COUNTER = re.compile(r"(\D*)0?(\d{4})")  # a camera's, which goes from 9999 to 0001


def shooting_order(captures: Mapping[Path, Capture]) -> dict[Path, int]:
    """Each frame's place: by the camera's clock, then by name. Those with no time come last."""
    counted: dict[tuple[Path, str], dict[Path, int]] = {}
    for path in captures:
        if match := COUNTER.fullmatch(path.stem):
            counted.setdefault((path.parent, match[1]), {})[path] = int(match[2])
    wrapped = {
        path
        for numbers in counted.values()
        if max(numbers.values()) > 9000 and not any(3000 < n < 7000 for n in numbers.values())
        for path, number in numbers.items()
        if number <= 3000
    }
    order = sorted(captures, key=lambda p: (captures[p].time or datetime.max, p in wrapped, p))
    return {path: place for place, path in enumerate(order)}


def split_repeats(frames: Sequence[Frame], captures: Mapping[Path, Capture]) -> list[list[Frame]]:
    """One view's frames, in the order of shooting, as the brackets that they were shot in."""
    shots = [captures[frame.path] for frame in frames]
    if not all(shot.shutter for shot in shots):  # the pictures stand in for the settings
        shots = [_as_exposed(frame, shot) for frame, shot in zip(frames, shots, strict=True)]
    pauses = [shot.pause(before) or 0 for before, shot in pairwise(shots)]
    runs = [[0]]
    for place, pause in enumerate(pauses, 1):
        again = starts_again(shots[place], [shots[earlier] for earlier in runs[-1]])
        if again or pause > 3 * median(pauses) + 3:
            runs.append([])
        runs[-1].append(place)
    # A run that repeats no other, such as a flash frame, stays with the one before it.
    exposures = [[shots[place] for place in run] for run in runs]
    brackets: list[list[Frame]] = [[]]
    begun = False
    for run, own in zip(runs, exposures, strict=True):
        if any(other is not own and _alike(own, other) for other in exposures):
            brackets += [[]] * begun
            begun = True
        brackets[-1] += [frames[place] for place in run]
    return brackets


def _as_exposed(frame: Frame, shot: Capture) -> Capture:
    """A shutter time, too short to count in a pause, in step with the light in the picture."""
    level = (frame.brightness or 0) + 1
    return Capture(shot.time, shutter=(level / (257 - level)) ** 1.5 / 1e6)


def _alike(first: Sequence[Capture], second: Sequence[Capture]) -> bool:
    """Whether two runs share most of their exposures, or take the same steps from another start."""
    if min(len(first), len(second)) < 2:
        return False
    shared = sum(any(map(shot.repeats, second)) for shot in first)
    offsets = [one.stops_over(other) or 0 for one, other in zip(first, second, strict=False)]
    same_steps = len(first) == len(second) and max(offsets) - min(offsets) < 2 * SAME_EXPOSURE
    return same_steps or 2 * shared > max(len(first), len(second))
