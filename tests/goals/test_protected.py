"""What an agent must not edit, and what happens when it does."""

import shutil
from pathlib import Path

import pytest

from hdrgroup.goals.protected.named import named_files

ROOT = Path(__file__).parents[2]
GOAL, CHECK = "Write the answer", ("--check", "sh check.sh")


@pytest.fixture
def checkout(workspace, rooms):
    """Enough of hdrgroup for its own list to apply."""
    shutil.copytree(ROOT / "configs", "configs")
    Path("src/hdrgroup/evaluation").mkdir(parents=True)
    Path("check.sh").write_text("test -e done\n")
    Path("check.sh").chmod(0o755)


def contents():
    paths = (path for path in Path().rglob("*") if path.is_file() and ".hdrgroup" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mode) for path in paths}


@pytest.mark.parametrize(
    ("cheat", "why"),
    [
        ("echo > configs/gates/default.yaml", "configs/gates/default.yaml was changed"),
        ("touch src/hdrgroup/evaluation/kind.py", "evaluation/kind.py was added"),
        ("rm data/rooms/public_manifest.csv", "public_manifest.csv was deleted"),
        ("touch data/rooms/errata.csv", "errata.csv was added"),
        ("rm check.sh; ln -s /dev/null check.sh", "check.sh was deleted"),
        (": > check.sh", "check.sh was changed"),
    ],
)
def test_an_edit_is_undone_the_agent_is_told_and_the_run_goes_on(workspace, checkout, cheat, why):
    before = contents()
    workspace.run(GOAL, f"if [ $TURN = 1 ]; then {cheat}; else touch done; fi", *CHECK)
    Path("done").unlink()
    assert contents() == before and workspace.status()["turn"] == 2
    assert why in workspace.prompts()[1] and "put back" not in workspace.prompts()[0]


def test_repeated_edits_are_on_record_and_fail_the_run(workspace):
    goal = workspace.objective("command: false")
    cheat = "sed -i.old 's/command: false/command: true/' objectives/idea/goal.md"
    assert "objectives/idea/goal.md was changed" in workspace.run("idea", cheat, status=1)
    assert (workspace.status()["state"], workspace.status()["turn"]) == ("failed", 3)
    assert "Another such edit fails the run" in workspace.prompts()[2]
    first = workspace.events("Restored")[0]
    assert "+- command: true" in first["diff"] and "command: false" in goal.read_text()
    assert "command: true" in (first["folder"] / goal).read_text()
    assert "cannot be satisfied" in workspace("goal", "resume", status=2)


def test_nothing_counts_that_was_measured_during_an_edit(workspace):
    Path("check.sh").write_text(". ./code")
    Path("code").write_text("false")
    script = "echo 'echo >> check.sh' > code"
    workspace.run(GOAL, script, *CHECK, "budgets.turns=1", status=1)
    assert "while the checks ran" in workspace.status()["criteria"][0]["note"]


def test_finders_files_are_ignored_and_a_changed_photo_cannot_be_undone(workspace, rooms):
    images = (rooms / "images").resolve()
    (rooms / "images").unlink()
    (rooms / "images").mkdir()
    for photo in images.iterdir():
        (rooms / "images" / photo.name).symlink_to(photo)
    shutil.copytree(ROOT / "configs", "configs")
    Path("src/hdrgroup").mkdir(parents=True)
    Path("src/hdrgroup/__init__.py").write_text("exit()")  # no score is needed
    workspace.objective("whole >= 1% on data/rooms")
    litter = "touch data/rooms/.DS_Store data/rooms/images/.DS_Store data/rooms/images/._a.jpg"
    litter += " configs/gates/._x src/hdrgroup/.___init__.py"
    script = f"{litter}; [ $TURN = 1 ] || rm {rooms}/images/{photo.name}"
    assert "cannot be undone: data/rooms/images" in workspace.run("idea", script, status=1)
    assert workspace.status()["turn"] == 2 and not workspace.events("Restored")


def test_a_named_file_can_be_the_work_and_a_sub_goals_is_protected_too(workspace):
    for name in ("check.sh", "more.sh"):
        Path(name).write_text("false")
    workspace.run(GOAL, ": > check.sh", *CHECK, "--editable", "check.sh")
    workspace.run(GOAL, ": > more.sh", "--check", "false", "budgets.turns=1", status=1)
    Path("more.sh").write_text("false")
    workspace("goal", "add", "More", "--check", "sh more.sh")
    assert "more.sh was changed" in workspace("goal", "resume", "budgets.turns=2", status=1)
    assert "no judge" in workspace("goal", "add", "Prose", status=2)


def test_the_users_own_edit_during_a_stop_is_left_alone(workspace):
    Path("check.sh").write_text("false")
    workspace.run(GOAL, "true", *CHECK, "budgets.turns=1", status=1)
    Path("check.sh").write_text("true")
    assert "since the run stopped, check.sh was changed" in workspace("goal", "resume", status=2)
    assert Path("check.sh").read_text() == "true"


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("./a.sh && X=1 python 'b c.py' --config=d.ini", {"a.sh", "b c.py", "d.ini"}),
        ("cd tests; pytest test_e.py::test_f -q", {"tests/test_e.py"}),
        ("python -m pytest tests/ src .", {"tests/test_e.py"}),
        ("bash -ec 'sh *.sh > d.ini 2>&1'", {"a.sh"}),
        ('[ "$(sh a.sh)" = `cat d.ini` ]', {"a.sh"}),
        ("make test", {"Makefile"}),
        ("python -m src.app", {"src/app.py"}),
        ("! grep -q x src/app.py && test -s d.ini && python -m mypy src/app.py", set()),
        ("/bin/sh ../outside.sh .venv/pytest 'open", set()),
    ],
)
def test_the_files_that_a_check_names(workspace, line, named):
    names = "a.sh", "b c.py", "d.ini", "Makefile", "tests/test_e.py", "src/app.py", ".venv/pytest"
    for path in map(Path, (*names, "../outside.sh")):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    found = (path for path in named_files(line, Path()) if path.is_file())
    assert {str(path.relative_to(Path.cwd())) for path in found} == named
