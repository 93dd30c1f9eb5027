"""A run for the eye: one self-contained page, and a PNG sheet for each miss."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from hdrgroup import files
from hdrgroup.evaluation import summary
from hdrgroup.evaluation.assess import Assessment
from hdrgroup.evaluation.report.filmstrips import Filmstrips, filmstrips
from hdrgroup.evaluation.report.sheets import draw_sheet
from hdrgroup.evaluation.results import Result, Run
from hdrgroup.evaluation.runs import PAGE
from hdrgroup.evaluation.splits import STATISTICS
from hdrgroup.pages import render
from hdrgroup.pages.chart import Chart, Point, chart


def write_report(folder: Path, run: Run, found: Sequence[Assessment], pictured: int) -> None:
    sections = [(each, _picture(folder, each, pictured)) for each in found]
    values = {"sections": sections, "summary": summary, "charts": _charts, "statistics": STATISTICS}
    files.write_text(folder / PAGE, render("evaluation/report/page.html", run=run, **values))


def _charts(result: Result) -> Iterator[Chart]:
    """Each split's draws, against the gate that every one of them must reach."""
    worst = {check.split: check.least for check in result.gates if check.statistic == "worst"}
    for name, split in result.splits.items():
        dots = [
            Point(n, score, f"draw {n}: {score:.2%}", "rejected" * (score < worst.get(name, 0)))
            for n, score in enumerate(split.draws, 1)
        ]
        yield chart(name, dots, lambda at: f"draw {at:.0f}", worst.get(name))


def _picture(folder: Path, found: Assessment, limit: int) -> list[Filmstrips]:
    paths = {path.name: path for path in found.paths}
    pictured = [filmstrips(miss, paths) for miss in found.misses[:limit]]
    for number, strips in enumerate(pictured, 1):
        with files.replacing(folder / "sheets" / f"{found.result.name}-{number:03}.png") as scratch:
            draw_sheet(strips).save(scratch, compress_level=1)
    return pictured
