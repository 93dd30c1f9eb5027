"""An objective for the eye: one self-contained page, however it was worked on."""

import re
from collections.abc import Sequence
from pathlib import Path

from hdrgroup import files
from hdrgroup.evaluation.report.curves import curve_charts
from hdrgroup.objectives.report.efforts import Effort
from hdrgroup.objectives.report.hypotheses import gather, listed
from hdrgroup.objectives.report.scores import by_cost, of_scripts, over_time
from hdrgroup.objectives.run_notes import figure, run_notes
from hdrgroup.objectives.status import load_status
from hdrgroup.objectives.sweep.conclusion import saved_sweeps
from hdrgroup.objectives.workspace import Objective
from hdrgroup.pages import render

PAGE = "report.html"


def write_report(
    objective: Objective, efforts: Sequence[Effort] = (), unread: Sequence[str] = ()
) -> Path:
    """`unread` says why each goal run that is not among the efforts is left out."""
    status, tried = load_status(objective), gather(objective, efforts)
    sweeps = saved_sweeps(objective, {record.id: record for record in status.records})
    shown = {each.record.id: each for each in listed(tried, sweeps, status.best)}
    main, others = over_time(objective, status.goal, tried, efforts, shown)
    page = render(
        "objectives/report/page.html",
        status=status,
        charts=main,
        more_charts=others,
        metrics=of_scripts(status.goal, tried, efforts, shown),
        by_cost=by_cost(status.goal, efforts),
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
