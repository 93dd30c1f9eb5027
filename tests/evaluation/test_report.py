"""The page, in a real browser."""

from dataclasses import replace
from io import BytesIO
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from hdrgroup.evaluation.report import write_report
from hdrgroup.evaluation.report.filmstrips import filmstrips

MARKUP = """"'><img src=x onerror=alert(1)><script>alert(2)&amp;{{ 1 }}"""
DRAWN = "[...document.images].map(image => (image.loading = 'eager', image.decode()))"


@pytest.fixture
def show(browser, tmp_path):
    """Report an assessment and open the page, which must ask for nothing and raise nothing."""
    page, events = browser.new_page(), []
    page.on("request", lambda request: request.url.startswith("data:") or events.append(request))
    for event in ("dialog", "console", "pageerror"):
        page.on(event, lambda what: events.append(what))

    def show(found, pictured):
        run = SimpleNamespace(id="1", grouper=MARKUP, commit=None, config={"weights": MARKUP})
        run.passed, run.datasets = found.result.passed, [found.result]
        write_report(tmp_path / "run", run, [found], pictured)
        page.goto((tmp_path / "run/report.html").as_uri())
        page.evaluate(f"Promise.all({DRAWN})")
        return page

    yield show
    page.close()
    assert len(events) == 1  # the request for the page itself


def test_markup_in_names_stays_text(show, assessed, make_labels, tmp_path):
    dataset = make_labels(3)
    names = (f"0-{MARKUP}.jpg", *dataset.filenames[1:])
    paths = tuple(tmp_path / name for name in names)
    Image.new("RGB", (60, 40), "teal").save(paths[0])
    paths[1].write_bytes(b"unreadable")
    marked = tuple(MARKUP + group for group in dataset.group)
    dataset = replace(dataset, filenames=names, paths=paths, group=marked, case=marked)

    page = show(assessed(dataset, [0]), 10)
    assert page.inner_text(".verdict").startswith("FAILED")
    assert page.locator("script, [onerror]").count() == 0
    assert names[0] in page.text_content(".files")
    assert f"{MARKUP}0: split" in page.text_content("article h4")
    titles = page.eval_on_selector_all("article img", "images => images.map(image => image.title)")
    assert sorted(titles) == sorted(names[:2] * 2)  # in the truth, and in a prediction


def test_the_page_grows_with_the_pictured_misses_and_not_the_set(show, one_percent, tmp_path):
    for miss in one_percent.misses[:20]:
        for name in miss.files:
            Image.new("RGB", (60, 40), "teal").save(one_percent.paths[0].with_name(name))

    page = show(one_percent, 20)
    assert page.inner_text(".verdict") == "FAILED: 1 of 12 gates met."
    assert page.locator("svg circle").count() == 120
    assert page.locator(".gates td.fail").count() == 11
    assert page.locator("article").count() == 20
    assert "misses.json has all 190" in page.inner_text("body")
    assert page.locator("*").count() < 1500
    sheets = list((tmp_path / "run/sheets").iterdir())
    assert len(sheets) == 20
    assert Image.open(sheets[0]).format == "PNG"


def test_the_overlay_is_coloured_only_where_two_frames_differ(bracket, tmp_path):
    dark, _, bright = bracket(0)
    bright.paste("white", (0, 0, 60, 60))
    paths = {name: tmp_path / name for name in ("dark.png", "bright.png")}
    for frame, path in zip((dark, bright), paths.values(), strict=True):
        frame.save(path)
    miss = SimpleNamespace(files=[*paths], link=[*paths], predicted=[])
    overlay = np.asarray(Image.open(BytesIO(filmstrips(miss, paths).link[2].jpeg)), int)
    colour = np.abs(overlay[..., 0] - overlay[..., 2])
    assert colour[:35, :35].mean() > 5 * colour[60:, 60:].mean()
