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


@pytest.mark.parametrize(
    ("name", "changed"),
    [
        ("shoots/review/page/style.css", set()),
        ("evaluation/report/page.html", set()),
        ("evaluation/report/sheets.py", set()),
        ("pages/frame.html", set()),
        ("objectives/templates/neutral-goal.md", set()),
        ("goals/prompt.txt", {"script"}),
        ("training/priors/table.csv", {"training", "script"}),
        ("grouping/cluster/table.csv", {"training", "score", "script"}),
        ("grouping/photos/gain.txt", {*CODES}),
        ("grouping/data/gain.txt", {*CODES}),
    ],
)
def test_a_file_counts_only_for_the_code_that_it_belongs_to(package, name, changed):
    before = {each: code().on_disk() for each, code in CODES.items()}
    (package / name).parent.mkdir(exist_ok=True)
    with (package / name).open("a") as file:
        file.write("EDITED = 1\n")
    assert {each for each, code in CODES.items() if code().on_disk() != before[each]} == changed


def test_every_change_of_meaning_counts_and_no_comment_or_layout(tmp_path):
    def fingerprint(number, text):
        (path := tmp_path / f"{number}.py").write_text(text)
        return Code({"script": path}).on_disk()

    texts = ["a", "'a'", "b'a'", "1", "1.0", "True", "'1'", "None", "'None'", "a + b", "b + a"]
    texts += ["a - b", "[[a], b]", "[[a, b]]", "[a, [b]]", "x[a:]", "x[:a]", "a(", "b("]
    texts += ["if a:\n b\n c", "if a:\n b\nc", "if a:\n b\nelse:\n c"]
    assert len({fingerprint(*each) for each in enumerate(texts)}) == len(texts)
    assert fingerprint("plain", "f('a', 1)") == fingerprint("spread", 'f(\n"a",  # why\n0x1,\n)\n')
