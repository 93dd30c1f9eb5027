"""Which results an edit to a file of the package can change."""

import shutil
from pathlib import Path

import pytest

from hdrgroup import fingerprints
from hdrgroup.fingerprints import Code
from hdrgroup.objectives.provenance import code_of

CODES = {
    "read": lambda: Code.of("hdrgroup.grouping.photos.read"),
    "training": lambda: Code.of("hdrgroup.training.train"),
    "score": code_of,
    "script": lambda: code_of(Path("scripts/probe.py"), scripted=True),
}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    real, copy = fingerprints.PACKAGE, tmp_path_factory.mktemp("src") / "hdrgroup"
    shutil.copytree(real, copy, ignore=shutil.ignore_patterns("__pycache__", "*.safetensors"))
    with pytest.MonkeyPatch.context() as patch:
        moved = [copy / path.relative_to(real) for path in fingerprints.PRESENTATION]
        patch.setattr(fingerprints, "PRESENTATION", moved)
        patch.setattr(fingerprints, "PACKAGE", copy)
        yield copy


@pytest.fixture(scope="module")
def codes(package):
    return {name: code() for name, code in CODES.items()}


@pytest.mark.parametrize(
    ("name", "changed"),
    [
        ("shoots/review/page/style.css", set()),
        ("evaluation/report/page.html", set()),
        ("evaluation/report/sheets.py", set()),
        ("pages/frame.html", set()),
        ("objectives/templates/neutral/goal.md", set()),
        ("goals/prompt.txt", {"script"}),
        ("training/priors/table.csv", {"training", "script"}),
        ("grouping/cluster/table.csv", {"training", "score", "script"}),
        ("grouping/photos/gain.txt", {*CODES}),
        ("grouping/data/gain.txt", {*CODES}),
    ],
)
def test_a_file_counts_only_for_the_code_that_it_belongs_to(package, codes, name, changed):
    before = {each: code.on_disk() for each, code in codes.items()}
    (package / name).parent.mkdir(exist_ok=True)
    with (package / name).open("a") as file:
        file.write("EDITED = 1\n")
    assert {each for each, code in codes.items() if code.on_disk() != before[each]} == changed
