"""A run for the eye: one self-contained page, and a PNG sheet for each miss."""

from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from hdrgroup import files
from hdrgroup.evaluation import summary
from hdrgroup.evaluation.assess import Assessment
from hdrgroup.evaluation.report.filmstrips import Filmstrips, filmstrips
from hdrgroup.evaluation.report.plot import plot
from hdrgroup.evaluation.report.sheets import draw_sheet
from hdrgroup.evaluation.results import Run
from hdrgroup.evaluation.runs import PAGE
from hdrgroup.evaluation.splits import STATISTICS


def write_report(folder: Path, run: Run, found: Sequence[Assessment], pictured: int) -> None:
    sections = [(each, _picture(folder, each, pictured)) for each in found]
    page = render(
        __name__, run=run, sections=sections, summary=summary, plot=plot, statistics=STATISTICS
    )
    files.write_text(folder / PAGE, page)


def render(package: str, **values: object) -> str:
    """A package's `page.html`, in which every value stays text."""
    pages = Environment(
        loader=PackageLoader(package, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["percent"] = "{:.2%}".format
    pages.filters["commas"] = "{:,}".format
    return pages.get_template("page.html").render(values)


def _picture(folder: Path, found: Assessment, limit: int) -> list[Filmstrips]:
    paths = {path.name: path for path in found.paths}
    pictured = [filmstrips(miss, paths) for miss in found.misses[:limit]]
    for number, strips in enumerate(pictured, 1):
        with files.replacing(folder / "sheets" / f"{found.result.name}-{number:03}.png") as scratch:
            draw_sheet(strips).save(scratch, compress_level=1)
    return pictured
