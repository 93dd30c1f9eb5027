"""Plots a sweep's scores: in the order tried, and against each setting."""

import math
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hdrgroup.files import replacing
from hdrgroup.objectives.sweep.driver import Trial
from hdrgroup.objectives.sweep.space import Axis

MOST_COLUMNS = 3


def draw(path: Path, axes: Sequence[Axis], baseline: Trial, trials: Sequence[Trial]) -> None:
    scores = [trial.record.metrics.get("score") for trial in trials]
    level = baseline.record.metrics["score"]
    rows = math.ceil((len(axes) + 1) / MOST_COLUMNS)
    columns = math.ceil((len(axes) + 1) / rows)
    figure = Figure((4.4 * columns, 3.2 * rows + 0.5), layout="constrained")

    first = figure.add_subplot(rows, columns, 1)
    numbers = range(1, len(trials) + 1)
    so_far = list(accumulate((score or 0 for score in scores), max))
    first.step(numbers, [best or float("nan") for best in so_far], "C1", where="post", linewidth=1)
    _scatter(first, "trial", list(numbers), scores, level)
    for number, axis in enumerate(axes, 2):
        panel = figure.add_subplot(rows, columns, number, sharey=first)
        if axis.log:
            panel.set_xscale("log")
        _scatter(panel, axis.key, _numeric([t.point[axis.key] for t in trials]), scores, level)
    figure.legend(*first.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=100)


def _scatter(
    panel: Axes, name: str, places: list[Any], scores: list[float | None], baseline: float
) -> None:
    panel.set_xlabel(name)
    if all(isinstance(place, int) for place in places) and panel.get_xscale() == "linear":
        panel.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    panel.axhline(baseline, color="grey", linestyle="--", linewidth=1, label="baseline")
    pairs = list(zip(places, scores, strict=True))
    if scored := [(place, score) for place, score in pairs if score is not None]:
        panel.plot(*zip(*scored, strict=True), "o", alpha=0.6, markersize=5, label="trial")
        panel.plot(*max(scored, key=lambda pair: pair[1]), "C1*", markersize=13, label="best")
    if lost := [place for place, score in pairs if score is None]:
        foot = panel.get_xaxis_transform()
        panel.plot(lost, [0.02] * len(lost), "C3x", transform=foot, label="pruned or failed")


def _numeric(values: list[str]) -> list[Any]:
    """Numbers, if all are. Otherwise labels, in which a dollar sign starts no formula."""
    for kind in (int, float):
        try:
            return [kind(value) for value in values]
        except ValueError:
            continue
    return [value[-24:].replace("$", r"\$") for value in values]
