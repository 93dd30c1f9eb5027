"""Lays out the plot of the draws against the gates. The page draws it as SVG."""

import math
from dataclasses import dataclass

import numpy as np

from hdrgroup.evaluation.gates import Check
from hdrgroup.evaluation.results import Result

WIDTH, HEIGHT = 960, 300
LEFT, TOP, BOTTOM = 56, 12, 256
STEPS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2)  # between ticks


@dataclass(frozen=True)
class Column:
    name: str
    left: float
    centre: float
    dots: list[tuple[float, float, float]]  # x, y and score of each draw
    gates: list[tuple[float, float, float, Check]]  # x, y of the gate, y of the value


@dataclass(frozen=True)
class Plot:
    ticks: list[tuple[float, str]]  # y and label
    columns: list[Column]
    width: int = WIDTH
    height: int = HEIGHT
    left: int = LEFT
    bottom: int = BOTTOM


def plot(result: Result) -> Plot:
    lows = [split.worst for split in result.splits.values()] + [c.least for c in result.gates]
    span = max(1 - min(lows), STEPS[0])
    step = next(step for step in STEPS if span / step <= 8)
    steps = math.ceil(span / step - 1e-9)

    def y(score: float) -> float:
        return round(TOP + (1 - score) / (steps * step) * (BOTTOM - TOP), 1)

    width = (WIDTH - LEFT) / len(result.splits)
    columns = []
    for number, (name, split) in enumerate(result.splits.items()):
        left = LEFT + number * width
        across = np.linspace(left + 0.06 * width, left + 0.4 * width, len(split.draws)).round(1)
        dots = [(x, y(score), score) for x, score in zip(across.tolist(), split.draws, strict=True)]
        checks = [check for check in result.gates if check.split == name]
        gates = [
            (left + width * (0.43 + 0.54 * (at + 0.5) / len(checks)), y(c.least), y(c.value), c)
            for at, c in enumerate(checks)
        ]
        columns.append(Column(name, left, left + width / 2, dots, gates))
    levels = [1 - tick * step for tick in range(steps + 1)]
    return Plot([(y(level), f"{level:.1%}") for level in levels], columns)
