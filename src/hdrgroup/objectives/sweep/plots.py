"""Charts a sweep's scores and losses: in the order tried, and against each setting."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hdrgroup.objectives.sweep.driver import Trial
from hdrgroup.objectives.sweep.space import Axis
from hdrgroup.pages.chart import Chart, Dot, chart, plain_scale

CAPTION = "A dot is a finished trial, and is green only if it won. The dashed line is the baseline."


def charts(
    axes: Sequence[Axis], baseline: Trial, trials: Sequence[Trial], best: Trial
) -> list[Chart]:
    level = baseline.record.metrics["score"]
    scored = {n: each for n, each in enumerate(trials, 1) if each.record.outcome == "finished"}
    dots = [
        Dot(n, each.record.metrics["score"], each.record.id, "kept" * (each is best))
        for n, each in scored.items()
    ]

    def against(axis: Axis) -> Iterator[Chart]:
        values = [trial.point[axis.key] for trial in scored.values()]
        try:
            places = {text: math.log(float(text)) if axis.log else float(text) for text in values}
        except ValueError:
            places = {text: place for place, text in enumerate(dict.fromkeys(values))}
        moved = [replace(dot, x=places[text]) for dot, text in zip(dots, values, strict=True)]
        rising, room = (
            sorted(places, key=places.__getitem__),
            (max(places.values()) - min(places.values())) / 6,
        )
        ticks = {rising[0][-14:]: places[rising[0]]}
        for text in rising[1:]:
            if places[text] - max(ticks.values()) >= room:
                ticks[text[-14:]] = places[text]
        yield chart(f"Score by {axis.key}", moved, ticks, level)
        losses = [trial.record.metrics.get("loss", 0) for trial in scored.values()]
        if all(losses):
            moved = [replace(dot, y=loss) for dot, loss in zip(moved, losses, strict=True)]
            rule = baseline.record.metrics.get("loss")
            yield chart(
                f"Loss by {axis.key}: lower is better", moved, ticks, rule, scale=plain_scale
            )

    by_order = {str(n): n for n in list(scored)[:: len(scored) // 6 + 1]}
    if not dots:
        return []
    by_setting = [each for axis in axes for each in against(axis)]
    return [*by_setting, chart("Score by trial", dots, by_order, level)]
