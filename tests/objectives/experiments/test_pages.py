"""Each page says what the commands say, in a real browser, on a phone's screen in the dark."""

import re
import shutil
from pathlib import Path

import pytest

STRICT = "cluster.threshold=0.999999999999"
OFF_SCREEN = """[document.documentElement, ...document.querySelectorAll('.tables')]
    .filter(each => each.scrollWidth > each.clientWidth).length
+ [...document.querySelectorAll('svg text')].map(each => each.getBoundingClientRect())
    .filter(box => box.width && (box.left < 0 || box.right > 390 || box.height < 10)).length"""


@pytest.fixture
def visit(browser, tmp_path_factory):
    """Opens a copy of a page, far from its folder. All of it must fit, and every link work."""
    page = browser.new_page(viewport={"width": 390, "height": 800}, color_scheme="dark")

    def visit(printed):
        source = printed.split("Open file://")[-1].strip()
        page.goto(Path(shutil.copy(source, tmp_path_factory.mktemp("elsewhere"))).as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert page.evaluate(OFF_SCREEN) == 0
        for link in page.locator("a").all():
            target = link.get_attribute("href")
            assert target.startswith("#") and page.locator(f"[id='{target[1:]}']").count() == 1
        assert "`" not in page.text_content("body")
        return page

    yield visit
    page.close()


def test_a_runs_page_shows_photos_explains_its_terms_and_has_the_records_figures(project, visit):
    draws = "splits.draws=2", "splits.percents=[10]", "pictured_misses=1"
    page = visit(project("run", "idea", *draws, "--hypothesis=h"))
    (record,) = project.json("runs", "idea")["runs"]
    assert page.inner_text(".matched").startswith(
        f"{40 - record['metrics']['misses']:.0f} of the 40"
    )
    assert f"{record['metrics']['score']:.2%}" in page.inner_text(".headline")
    assert f"{record['metrics']['random10.p10']:.2%}" in page.inner_text(".splits")
    assert page.inner_text(".verdict").startswith("PASSED") == record["passed"]
    assert page.locator(".unsorted img").count() == page.locator(".found img").count() > 6
    assert {"group", "gate", "draw", "p10", "loss"} <= set(page.locator("b").all_inner_texts())

    page = visit(project("run", "idea", *draws, STRICT, "--whole-only", "--hypothesis=h"))
    assert not re.search(r"\bdraws?\b", page.inner_text("body").split("This run")[0])
    assert page.inner_text(".cause code") == "cluster.threshold"
    assert page.locator(".link img").count() == 3


def test_an_objectives_page_agrees_with_runs_and_status(project, visit):
    objective = project.objective
    objective.goal_file.write_text(
        "<goal>Mind `this`.</goal>\n<completion_criteria>\n- data: data/rooms\n"
        "- whole: score >= 50%\n- random10: mean >= 50%\n- seconds <= 3 from scripts/probe.py\n"
        "</completion_criteria>\n"
    )
    objective.state_file.write_text("## Next\n\nTry\nharder.\n")
    project.evaluate(hypothesis="The start")
    project.evaluate(STRICT, hypothesis="It clears every gate")
    project("run", "idea", project.script("script.report(seconds=41)"), "--hypothesis=Timed")
    project("run", "idea", project.script("1 / 0", "crash.py"), "--hypothesis=Crash", status=2)
    project("verdict", "idea", "last", "kept", "by mistake")
    project("sweep", "idea", f"{STRICT},7,0.99999999999", "--no-prune")

    def check(standings):
        page = visit(project("objective", "report", "idea"))
        status = project.json("objective", "status", "idea")
        rows = [row.split("\n") for row in page.locator(".criterion").all_inner_texts()]
        assert [standing for standing, _ in rows] == standings
        for each in status["criteria"]:
            word = {True: "met", False: "unmet", None: "unmeasured"}[each["met"]]
            (shown,) = [standing for standing, text in rows if text.startswith(each["criterion"])]
            assert shown == ("stale" if each["stale"] else word)
        assert page.inner_text(".best a") == status["best"]["id"]
        assert page.inner_text(".next").split() == status["next"].split()
        for run in project.json("runs", "idea")["runs"]:
            entry = page.locator(f"[id='{run['id']}']")
            if run["sweep"] and run["outcome"] == "finished":
                assert not entry.count()  # each trial lost, and the baseline is the first run
                continue
            outcome = "no verdict" if run["outcome"] == "finished" else run["outcome"]
            assert entry.locator(".outcome").inner_text() == outcome
            marks = entry.locator(".marks").inner_text()
            assert ("stale" in marks) == bool(run["stale"])
            assert ("gates unmet" in marks) == (run["passed"] is False)
            assert "score" not in run["metrics"] or f"{run['metrics']['score']:.2%}" in marks
        return page

    page = check(["unmet", "unmeasured", "met"])
    assert "Nothing beat the baseline" in page.inner_text(".sweep")
    assert page.locator(".metrics figure:has(.gate) circle").count() == 1
    project("data", "seal", "data/rooms")
    assert check(["unmet", "unmeasured", "stale"]).inner_text(".tally").endswith("1 stale")


def test_a_measurement_goes_stale_too(project):
    project("objective", "status", "idea", "--measure")
    assert not project.json("objective", "status", "idea")["criteria"][0]["stale"]
    project("data", "seal", "data/rooms")
    assert project.json("objective", "status", "idea")["criteria"][0]["stale"] == ["data/rooms"]
    assert "1 criterion: 1 stale" in project("objective", "status", "idea")
