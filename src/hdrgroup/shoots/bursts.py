"""Holds together what the camera marked as one automatic bracket, if it shows one scene.

From the pictures alone, a drone that drifts between frames is a camera that was moved on purpose.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from hdrgroup.shoots.captures import SAME_EXPOSURE, Capture
from hdrgroup.shoots.looks import SAME_SCENE, Look, combined, likeness

LONGEST_PAUSE = 4  # seconds between two frames of a burst


def hold_bursts(
    groups: Sequence[Sequence[int]], looks: dict[int, Look], captures: Sequence[Capture]
) -> Iterator[tuple[list[int], int | None]]:
    """Rows to move, each time with a row of their new group, or with None to form their own."""
    homes = {row: number for number, rows in enumerate(groups) for row in rows}
    for burst in _bursts(looks, captures):
        shown = [row for row in burst if not looks[row].faint]
        if len({homes[row] for row in burst}) == 1 or not _brighten(shown, looks, captures):
            continue
        scenes = _scenes(shown, looks, homes)
        for rows in [burst] if len(scenes) == 1 else scenes:
            ((home, count),) = Counter(homes[row] for row in rows).most_common(1)
            stays = next(row for row in rows if homes[row] == home)
            yield rows, stays if 2 * count > len(rows) else None


def _bursts(looks: dict[int, Look], captures: Sequence[Capture]) -> list[list[int]]:
    """Marked frames in quick succession. A burst ends where one of its exposures comes again."""
    times = {row: time for row in looks if captures[row].bracketed and (time := captures[row].time)}
    bursts: list[list[int]] = []
    for row in sorted(times, key=lambda row: (times[row], looks[row].brightness)):
        shot = captures[row]
        for burst in bursts[:-4:-1]:  # a few cameras may be at work at once
            last = captures[burst[-1]]
            if not shot.other_equipment(last):
                soon = (shot.pause(last) or 0) <= LONGEST_PAUSE
                if soon and not starts_again(shot, [captures[other] for other in burst]):
                    burst.append(row)
                else:
                    bursts.append([row])
                break
        else:
            bursts.append([row])
    return [burst for burst in bursts if len(burst) > 1]


def starts_again(shot: Capture, earlier: Sequence[Capture]) -> bool:
    """Whether a frame repeats an exposure. Its bias tells even if the camera has metered anew."""
    biases = {other.bias for other in earlier}
    if shot.bias is not None and None not in biases and len(biases) > 1:
        return shot.bias in biases
    return any(map(shot.repeats, earlier))


def _brighten(rows: Sequence[int], looks: dict[int, Look], captures: Sequence[Capture]) -> bool:
    """Whether each brighter picture was given more light, as in a true sequence of exposures."""
    rising = [captures[row] for row in sorted(rows, key=lambda row: looks[row].brightness)]
    return all(_step(dark, bright) > SAME_EXPOSURE for dark, bright in pairwise(rising))


def _step(dark: Capture, bright: Capture) -> float:
    return bright.stops_over(dark) or (bright.bias or 0) - (dark.bias or 0)


def _scenes(rows: Sequence[int], looks: dict[int, Look], homes: dict[int, int]) -> list[list[int]]:
    """The rows, parted where no picture overlaps one on the other side."""
    scenes = {row: row for row in rows}
    edges = {row: combined([looks[row].edges]) for row in rows}
    for a, b in combinations(rows, 2):
        old, new = scenes[a], scenes[b]
        if old != new and (homes[a] == homes[b] or likeness(edges[a], edges[b]) > SAME_SCENE):
            scenes = {row: new if scene == old else scene for row, scene in scenes.items()}
    return [[row for row in rows if scenes[row] == scene] for scene in set(scenes.values())]
