"""Charts the losses of a fit, for the pages of runs and objectives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hdrgroup.evaluation.curves import Curves
from hdrgroup.pages.chart import Chart, Dot, chart, plain_scale


def curve_charts(curves: Curves) -> Iterator[Chart]:
    """In the order of the parts, so that the fits of one part stand side by side."""
    parts = [name.partition(",")[0] for name in curves]
    for name in sorted(curves, key=lambda name: (parts.index(name.partition(",")[0]), name)):
        curve = curves[name]
        training = _line("training", curve.steps, curve.training)
        validation = _line("validation", curve.steps, curve.validation)
        if training or validation:
            shown = curve.steps[0], curve.steps[(len(curve.steps) - 1) // 2], curve.steps[-1]
            ticks = {f"step {step:,}": step for step in shown}
            drawn = chart(name, [], ticks, lines=[training, validation], scale=plain_scale)
            yield replace(drawn, stepped=False)


def _line(kind: str, steps: Sequence[int], losses: Sequence[float | None]) -> list[Dot]:
    return [
        Dot(step, loss, f"step {step:,}: {kind} loss {loss:.4f}")
        for step, loss in zip(steps, losses, strict=False)
        if loss is not None
    ]
