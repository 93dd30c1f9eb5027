"""Lays out a chart of scores. `frame.html` draws it as SVG, and `picture.py` as a PNG."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

LEVELS = (0, 0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 1)
INSET = 12  # percent, between the ends of the axis and the first and last points


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    title: str
    style: str = ""  # "kept" is green and "rejected" red
    anchor: str = ""  # the id of what it stands for on the page


@dataclass(frozen=True)
class Chart:
    """Places are percentages, from the top left. So the text keeps its size at any width."""

    title: str
    dots: list[Point]
    lines: list[list[Point]]
    rule: Point | None  # a dashed line, at its y
    levels: list[tuple[float, str]]  # y and label
    ticks: list[tuple[float, str]]  # x and label

    @staticmethod
    def steps(line: Sequence[Point]) -> Iterator[tuple[float, float, float, float]]:
        for start, end in pairwise(line):
            yield from ((start.x, start.y, end.x, start.y), (end.x, start.y, end.x, end.y))


def chart(
    title: str,
    dots: Sequence[Point],
    ticks: Callable[[float], str] | Mapping[str, float],
    rule: float | None = None,
    lines: Sequence[Sequence[Point]] = (),
) -> Chart:
    """From points whose `y` is a score. `ticks` labels an `x`, or is each label's own."""
    points = [*dots, *(point for line in lines for point in line)]
    scores = [point.y for point in points] + ([] if rule is None else [rule])
    floor = max(level for level in LEVELS[:-1] if level <= min(scores))
    top = min(level for level in LEVELS if level >= max(scores) and level > floor)
    first, last = min(point.x for point in points), max(point.x for point in points)

    def x(value: float) -> float:
        share = (value - first) / (last - first) if last > first else 0.5
        return round(INSET + share * (100 - 2 * INSET), 1)

    def y(score: float) -> float:
        at, low, high = (math.log1p((1 - each) * 500) for each in (score, floor, top))
        return round(100 * (at - high) / (low - high), 1)  # 99.2% and 99.4% stay apart beside 60%

    def placed(some: Sequence[Point]) -> list[Point]:
        return [replace(point, x=x(point.x), y=y(point.y)) for point in some]

    if callable(ticks):
        ticks = {ticks(at): at for at in (first, (first + last) / 2, last)}
    levels = [(y(top), top)]
    for level in reversed(LEVELS):
        if floor <= level < top and y(level) - levels[-1][0] > 9:  # room for its label
            levels.append((y(level), level))
    return Chart(
        title,
        placed(dots),
        [placed(line) for line in lines],
        None if rule is None else Point(0, y(rule), f"{rule:.2%}"),
        [(at, f"{level * 100:g}%") for at, level in levels],
        [(x(at), text) for text, at in ticks.items()],
    )
