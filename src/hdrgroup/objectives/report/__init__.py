"""An objective for the eye: one self-contained page, however it was worked on."""

import re
from collections.abc import Sequence
from pathlib import Path

from hdrgroup import files
from hdrgroup.evaluation.report.curves import curve_charts
from hdrgroup.objectives.check import unreported_run
from hdrgroup.objectives.repeat import repeat_command
from hdrgroup.objectives.report.efforts import Effort
from hdrgroup.objectives.report.findings import findings, passed_over
from hdrgroup.objectives.report.hypotheses import gather
from hdrgroup.objectives.report.scores import criterion_charts
from hdrgroup.objectives.run_notes import figure, run_notes
from hdrgroup.objectives.status import load_status
from hdrgroup.objectives.sweep.conclusion import saved_sweeps
from hdrgroup.objectives.wins import ShippedRuns
from hdrgroup.objectives.workspace import Objective
from hdrgroup.pages import render

PAGE = "report.html"


def write_report(
    objective: Objective, efforts: Sequence[Effort] = (), unread: Sequence[str] = ()
) -> Path:
    """`unread` says why each goal run that is not among the efforts is left out."""
    status, tried = load_status(objective), gather(objective, efforts)
    shipped, best = ShippedRuns(objective, status.records), status.best
    sweeps = saved_sweeps(status.records, shipped)
    # A trial has a row in its sweep's table. It also has an entry if there is more to say of it.
    names = {sweep.name for sweep in sweeps}
    chosen = {record.id for record in (best, *(sweep.challenger for sweep in sweeps)) if record}
    shown = {
        record.id: each
        for each in reversed(tried)
        if (record := each.record).sweep not in names or record.verdict or record.id in chosen
    }
    anchors = {each.record.id: f"sweep-{each.record.sweep}" for each in tried}
    over_time, by_cost = criterion_charts(status, tried, efforts, anchors | {n: n for n in shown})
    page = render(
        "objectives/report/page.html",
        status=status,
        shipped=shipped,
        command=repeat_command(objective.slug, best) if best else "",
        passed_over=passed_over(best, status.records, shipped) if best else [],
        findings=findings(tried, sweeps, shipped),
        unreported=unreported_run(objective),
        over_time=over_time,
        by_cost=by_cost,
        efforts=efforts,
        unread=unread,
        sweeps=sweeps,
        tried=tried,
        listed=shown,
        figure=figure,
        marks=run_notes,
        curve_charts=curve_charts,
        unwrapped=_unwrapped,
    )
    files.write_text(objective.artifacts / PAGE, page)
    return objective.artifacts / PAGE


def _unwrapped(markdown: str) -> str:
    """With a line for each paragraph or item, however it was wrapped."""
    return re.sub(r"(?<!\n)\n(?! *(?:\n|[-*] |\d+\. ))", " ", markdown)
