"""A score is that of the code on disk, whatever the record and the stage cache hold."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from hdrgroup.grouping.models import Classifier
from hdrgroup.grouping.weights import load_weights

PACKAGE = Path("src/hdrgroup")
# Each gives `tones.py` a factor from elsewhere: the line that reads it, its file and its form.
HOMES = {
    "a helper module": ("from hdrgroup.gains import GAIN", "gains.py", "GAIN = {}\n"),
    "a data file": (
        "GAIN = float(open(__file__.replace('tones.py', 'gain.txt')).read())",
        "grouping/photos/gain.txt",
        "{}\n",
    ),
}


def evaluate(project):
    project.process("run", "idea", "--whole-only", "--no-page", "--hypothesis=h")
    return project.records()[-1].metrics["score"]


def staleness(project):
    """What has changed since each run, newest first."""
    runs = json.loads(project.process("runs", "idea", "--json"))["runs"]
    runs.sort(key=lambda run: run["id"], reverse=True)
    return [run["stale"] for run in runs]


@pytest.mark.parametrize("home", HOMES)
def test_an_edit_to_what_a_stage_uses_changes_the_score(project, home):
    project.keep_groups(6)
    project.copy_code()
    line, name, form = HOMES[home]
    with (PACKAGE / "grouping/photos/tones.py").open("a") as tones:
        tones.write(f"{line}\nLEVELS = LEVELS * GAIN\n")
    (PACKAGE / name).write_text(form.format(1.0))
    sound = evaluate(project)
    (PACKAGE / name).write_text(form.format(0.001))
    ruined = evaluate(project)
    assert sound > 0.9 > ruined and staleness(project) == [[], ["code"]]


def test_an_edit_to_the_shipped_weights_changes_the_score(project):
    project.keep_groups(6)
    project.copy_code()
    sound = evaluate(project)
    never = Classifier.linear({"link.odds": 0}, -1)
    replace(load_weights(), merge=never).save(PACKAGE / "grouping/weights.safetensors")
    ruined = evaluate(project)
    assert sound > 0.9 > ruined and staleness(project) == [[], ["weights"]]


def test_a_script_follows_its_packages_and_its_data(project):
    (project.objective.scripts / "tools").mkdir()
    (project.objective.scripts / "tools/__init__.py").write_text("from .inner import N")
    name = project.script(
        "import pathlib, tools\n"
        "script.report(n=tools.N * int(pathlib.Path(__file__).with_name('n.txt').read_text()))"
    )
    for inner, data in ((2, 1), (30, 1), (30, 5)):
        (project.objective.scripts / "tools/inner.py").write_text(f"N = {inner}")
        (project.objective.scripts / "n.txt").write_text(str(data))
        assert project.json("run", "idea", name, "--hypothesis=h")["metrics"] == {"n": inner * data}
