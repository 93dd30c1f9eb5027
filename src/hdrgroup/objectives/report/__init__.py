"""An objective for the eye: one self-contained page, however it was worked on."""

from collections.abc import Sequence
from pathlib import Path

from hdrgroup import files
from hdrgroup.objectives.report.efforts import Effort
from hdrgroup.objectives.report.hypotheses import gather, listed
from hdrgroup.objectives.report.scores import by_cost, over_time
from hdrgroup.objectives.status import load_status
from hdrgroup.objectives.workspace import Objective
from hdrgroup.pages import render

PAGE = "report.html"


def write_report(
    objective: Objective, efforts: Sequence[Effort] = (), unread: Sequence[str] = ()
) -> Path:
    """`unread` says why each goal run that is not among the efforts is left out."""
    status, tried = load_status(objective), gather(objective, efforts)
    main, others = over_time(objective, status.goal, tried, efforts)
    page = render(
        "objectives/report/page.html",
        status=status,
        charts=main,
        more_charts=others,
        by_cost=by_cost(status.goal, efforts),
        efforts=efforts,
        unread=unread,
        tried=tried,
        listed=listed(tried),
    )
    files.write_text(objective.artifacts / PAGE, page)
    return objective.artifacts / PAGE
