"""Lays out a chart of scores against a gate. The page draws it as SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

WIDTH, HEIGHT = 520, 230
LEFT, RIGHT, TOP, BOTTOM = 52, 508, 12, 200
LEVELS = (0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 1)
INSET = 26  # between the ends of the axis and the first and last points


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    title: str
    style: str = ""
    anchor: str = ""  # the id of the experiment that it stands for


@dataclass(frozen=True)
class Chart:
    title: str
    dots: list[Point]
    lines: list[list[Point]]  # one for each goal run, which may be empty
    gate: tuple[float, float] | None  # y and score
    levels: list[tuple[float, str]]  # y and label
    ticks: list[tuple[float, str]]  # x and label
    width: int = WIDTH
    height: int = HEIGHT
    left: int = LEFT
    right: int = RIGHT


def chart(
    title: str,
    dots: Sequence[Point],
    lines: Sequence[Sequence[Point]],
    gate: float | None,
    label: Callable[[float], str],
) -> Chart:
    """From points whose `y` is a score, and whose `x` is in the units that `label` takes."""
    points = [*dots, *(point for line in lines for point in line)]
    lowest = min([point.y for point in points] + ([] if gate is None else [gate]))
    floor = max(level for level in LEVELS[:-1] if level <= lowest)
    first, last = min(point.x for point in points), max(point.x for point in points)

    def x(value: float) -> float:
        share = (value - first) / (last - first) if last > first else 0.5
        return round(LEFT + INSET + share * (RIGHT - LEFT - 2 * INSET), 1)

    def y(score: float) -> float:
        return round(TOP + _shortfall(score) / _shortfall(floor) * (BOTTOM - TOP), 1)

    def placed(some: Sequence[Point]) -> list[Point]:
        return [replace(point, x=x(point.x), y=y(point.y)) for point in some]

    ticks = {label(at): x(at) for at in (first + (last - first) * step / 3 for step in range(4))}
    return Chart(
        title,
        placed(dots),
        [placed(line) for line in lines],
        None if gate is None else (y(gate), gate),
        [(y(level), f"{level * 100:g}%") for level in LEVELS if level >= floor],
        [(at, text) for text, at in ticks.items()],
    )


def _shortfall(score: float) -> float:
    """On a log scale, so that 99.2% and 99.4% stay apart on a chart that also has 60%."""
    return math.log1p((1 - score) * 500)
