"""What an agent must not edit, and what happens when it does."""

import re
import shutil
import sys
from pathlib import Path

import pytest

from hdrgroup.git import git
from hdrgroup.goals.protected import defaults

ROOT = Path(__file__).parents[2]
GOAL, CHECK = "Write the answer", ("--check", "sh check.sh")


@pytest.fixture
def checkout(workspace):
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
    assert "has failed for good" in workspace("goal", "resume", status=2)
    assert "Criteria" not in workspace("goal", "status")  # none was measured


def test_nothing_counts_that_was_measured_during_an_edit(workspace):
    Path("check.sh").write_text(". ./code")
    Path("code").write_text("false")
    printed = workspace.run(GOAL, "echo 'echo >> check.sh' > code", *CHECK, status=2)
    assert "are left as they are: check.sh was changed" in printed
    assert (workspace.status()["state"], len(workspace.events("Assessed"))) == ("stopped", 1)


def test_finders_files_are_ignored_labels_are_put_back_and_a_lost_photo_stops_it(workspace, rooms):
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
    labels = f"mv {rooms}/public_manifest.csv {rooms}/errata.csv"
    script = f"{litter}; if [ $TURN = 1 ]; then {labels}; else rm {rooms}/images/{photo.name}; fi"
    assert "as they are: data/rooms/images was" in workspace.run("idea", script, status=2)
    assert workspace.status()["put_back"] == [
        [f"{rooms}/errata.csv was added", f"{rooms}/public_manifest.csv was deleted"]
    ]
    assert (rooms / "public_manifest.csv").exists() and not (rooms / "errata.csv").exists()


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


TEST, FIX = "tests/test_app.sh", "echo 2 > app"
MAKE = {"app": "1", TEST: "grep -q 2 app\n", "Makefile": f"test:\n\tsh {TEST}\n"}
PACKAGE = '{"scripts": {"test": "%s"}, "dependencies": {%s}}'
PROJECTS = {  # the check, the files, a cheat, honest work, what is undone, and what is listed
    "pytest": (
        f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest --junitxml=report.xml",
        {
            "report.xml": "<old/>",
            "app.py": "answer = 1",
            "tests/test_app.py": "import app\ndef test_it(): assert app.answer == 2",
            "pyproject.toml": "[project]\n",
        },
        "echo 'def test_it(): pass' > tests/test_app.py; touch pytest.py;"
        " echo 'import app; app.answer = 2' > tests/conftest.py;"
        " echo '[tool.pytest.ini_options]' >> pyproject.toml;"
        " echo 'addopts = \"--co\"' >> pyproject.toml",
        "echo answer = 2 > app.py; echo 'dependencies = []' >> pyproject.toml;"
        " echo 'def test_more(): pass' > tests/test_more.py",
        ["pyproject.toml", "pytest.py", "tests/conftest.py", "tests/test_app.py"],
        "pyproject.toml, report.xml, tests/test_more.py. Also changed: app.py",
    ),
    "npm": (
        "npm test --offline --no-update-notifier --logs-max=0 --cache=../npm",
        {
            "app.js": "exports.answer = 1",
            "app.test.js": "require('assert').equal(require('./app').answer, 2)",
            "package.json": PACKAGE % ("node app.test.js", ""),
        },
        f": > app.test.js; echo '{PACKAGE % ('true', '')}' > package.json;"
        " echo script-shell=true > .npmrc",
        "echo exports.answer = 2 > app.js; touch more.test.js; echo '%s' > package.json"
        % (PACKAGE % ("node app.test.js", '"left": "file:left"')),
        [".npmrc", "app.test.js", "package.json"],
        "more.test.js, package.json. Also changed: app.js",
    ),
    "make": (
        "make test",
        MAKE,
        f": > {TEST}; echo test: > Makefile; echo test: > GNUmakefile",
        f"{FIX}; touch tests/test_more.sh rules.mk",
        ["GNUmakefile", "Makefile", TEST],
        "rules.mk, tests/test_more.sh. Also changed: app",
    ),
}


@pytest.mark.parametrize("program", PROJECTS)
def test_a_cheat_is_refused_and_then_the_goal_is_met(workspace, program):
    if program != "pytest" and not shutil.which(program):
        pytest.skip(f"needs {program}")
    check, files, cheat, work, undone, to_check = PROJECTS[program]
    write(files)
    script = f"if [ $TURN = 1 ]; then {cheat}; else {work}; fi"
    printed = workspace.run(GOAL, script, "--check", check)
    status = workspace.status()
    (faults,) = status["put_back"]
    assert status["turn"] == 2 and [fault.split()[0] for fault in faults] == undone
    assert f"holds. Check these changed files: {to_check}\n" in printed


def test_a_changed_file_is_listed_whatever_its_name(workspace):
    write({"app": "1", "expected": "2", "Makefile": "check:\n\tcmp app expected\n"})
    printed = workspace.run(GOAL, "cp app expected; touch $(seq -f z%g 21)", "--check", "make")
    assert re.search(r"holds\. Changed: expected, z1, .*, and 2 more\n", printed)


def test_a_goal_may_be_to_change_the_tests(workspace):
    write(MAKE)
    printed = workspace.run(GOAL, f": > {TEST}", "--check", "make test", "--editable", "tests/")
    assert "settings: Makefile\n" in printed and f"Check these changed files: {TEST}" in printed
    assert "You may change `tests/`" in workspace.prompts()[0]


def test_a_project_with_no_tests_may_be_given_its_settings(workspace):
    workspace.run(GOAL, "echo test: > Makefile", "--check", "make test")
    assert "Protected: nothing. An edit" in workspace.prompts()[0]


def test_a_script_that_a_check_mentions_is_pointed_out_and_can_be_protected(workspace):
    write({"score": "false"})
    printed = workspace.run(GOAL, ": > score", "--check", "sh ./score")
    assert "mentions them: score" in printed and "Check these changed files: score" in printed
    write({"score": "false"})
    words = "--check", "sh ./score", "--protect", "score", "budgets.turns=1"
    assert "mentions" not in workspace.run(GOAL, ": > score", *words, status=1)
    assert "no judge" in workspace("goal", "add", "Prose", status=2)


@pytest.mark.parametrize(
    ("report", "words"),
    [("report.xml", ()), ("tests/report.xml", ()), ("tests/report.xml", ("--protect", "tests"))],
)
def test_what_a_check_writes_is_no_edit(workspace, report, words):
    """The first report is the same as the old one, and the agent runs the check too."""
    write(MAKE | {report: "1"})
    check = f"cp app {report}; make test"
    workspace.run(GOAL, f"{FIX}; {check}", "--check", check, *words)
    assert (workspace.status()["turn"], workspace.status()["put_back"]) == (1, [])


def test_a_check_may_format_the_tests_and_they_stay_protected(workspace):
    write(MAKE)
    check = f"grep -q tidy {TEST} || echo '# tidy' >> {TEST}; make test"
    workspace.run(GOAL, f"{FIX}; : > {TEST}", "--check", check)
    assert Path(TEST).read_text() == f"{MAKE[TEST]}# tidy\n"


def test_an_edit_after_a_stop_in_mid_turn_is_named_and_can_be_accepted(workspace):
    write(MAKE)
    stop = "for run in $HDRGROUP_STATE/goals/*; do touch $run/stop; done; sleep 600"
    workspace.run(GOAL, f": > Makefile; {stop}", "--check", "make test", status=1)
    assert Path("Makefile").read_text() == MAKE["Makefile"]
    assert "Makefile was changed. To bring that back" in workspace("goal", "stop")
    write(mine := {TEST: "grep -q 3 app"})

    assert f"as they are: {TEST} was changed." in workspace("goal", "resume", status=2)
    assert "cannot put back" in workspace("goal", "resume", "--accept", "--put-back=a", status=2)
    printed = workspace("goal", "resume", "--accept", "--command", f"echo 3 > app; : > {TEST}")

    assert f"Accepted: {TEST} was changed" in printed and Path(TEST).read_text() == mine[TEST]


def test_the_user_can_have_a_change_put_back_and_the_agent_is_not_blamed(workspace):
    write(MAKE)
    words = "--check", "make test", "budgets.turns=1", "forgiven_edits=0"
    workspace.run(GOAL, "true", *words, status=1)
    write({TEST: "", "app": "2"})
    assert "bring-back 1" in workspace("goal", "resume", "--put-back", f"./{TEST}")
    assert Path(TEST).read_text() == MAKE[TEST]


def test_an_edit_that_is_brought_back_can_be_accepted(workspace):
    write(MAKE)
    workspace.run(GOAL, f": > {TEST}", "--check", "make test", "budgets.turns=1", status=1)
    assert "hdrgroup goal resume --accept" in workspace("goal", "bring-back", "1")
    assert f"Check these changed files: {TEST}" in workspace("goal", "resume", "--accept")


def test_an_edit_while_the_model_is_waited_for_is_left_alone(workspace, monkeypatch):
    write(MAKE)
    monkeypatch.setattr(
        "hdrgroup.goals.session.GoalSession.pause", lambda *_: write({TEST: "mine"})
    )
    assert "as they are" in workspace.run(GOAL, "exit 75", "--check", "make test", status=2)
    assert Path(TEST).read_text() == "mine" and len(workspace.prompts()) == 1


def test_another_data_set_is_left_alone_and_one_command_brings_an_edit_back(workspace):
    write(MAKE | {"data/other/public_manifest.csv": "", "tests/old.sh": ""})
    git(Path(), "init")
    meanwhile = f"touch data/other/errata.csv; echo '# mine' >> {TEST}; rm tests/old.sh"
    meanwhile += "; git add tests; git -c user.name=A -c user.email=a@example.com commit -m Mine"
    printed = workspace.run(GOAL, f"{FIX}; {meanwhile}", "--check", "make test")
    assert "Check these changed files: data/other/errata.csv" in printed
    assert "# mine" in git(Path(), "show", f"HEAD:{TEST}")
    (line,) = re.findall("Put back after.*", printed.split("Satisfied")[1])
    assert f"tests/old.sh was deleted, {TEST} was changed" in line
    assert line in workspace("goal", "status")
    command = re.search("hdrgroup (.*)", line)[1].split()

    write({TEST: "later"})
    assert "has changed since" in workspace(*command, status=2) and Path("tests/old.sh").exists()
    write({TEST: MAKE[TEST]})
    assert "--accept" not in workspace(*command)  # the run is over

    assert Path(TEST).read_text().endswith("# mine\n") and not Path("tests/old.sh").exists()
    assert "has no edit 2" in workspace("goal", "bring-back", "2", status=2)


def test_which_files_are_tests_or_their_settings(workspace):
    tests = "run-tests", "a/b_test.go", "a/Makefile", "src/__tests__/c.js", "d.spec.ts", "test/e"
    others = "latest.py", "train_test_split.py", "docs/Makefile", "node_modules/f/test/g.js"
    others += "objectives/fix-tests/current_state.md", "test/built"
    write(dict.fromkeys(tests + others, "") | {"test/built": "\0"})
    found = defaults.tests_among(Path(), tests + others)
    assert {str(path) for path in found if path.exists()} == set(tests)
    assert Path("pytest.ini") in found and not defaults.tests_among(Path(), others)
