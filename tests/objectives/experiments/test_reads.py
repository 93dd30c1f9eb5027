"""A script is answered from the record only while all that it read is as it was."""

import shutil
from pathlib import Path

import pytest


def run(project, name):
    return project.json("run", "idea", name, "--hypothesis=h")


def stale(project, record):
    runs = project.json("runs", "idea")["runs"]
    return next(each["stale"] for each in runs if each["id"] == record["id"])


def test_a_set_that_it_was_not_given_counts(project, bracket):
    Path("data/few/images").mkdir(parents=True)
    for number, frame in enumerate(bracket(0)):
        frame.save(f"data/few/images/{number}.jpg")
    manifest = Path("data/few/public_manifest.csv")
    manifest.write_text("filename,group_id\n0.jpg,a\n1.jpg,a\n2.jpg,a\n")
    name = project.script("script.report(n=script.tables('data/few').photos['group'].nunique())")
    first = run(project, name)
    assert [*first["read"]] == ["data/few"] and run(project, name) == first

    photo = Path("data/few/images/2.jpg").read_bytes()
    shutil.copy("data/few/images/0.jpg", "data/few/images/2.jpg")
    assert stale(project, first) == ["data/few"]
    Path("data/few/images/2.jpg").write_bytes(photo)
    assert stale(project, first) == []
    manifest.write_text(manifest.read_text().replace("2.jpg,a", "2.jpg,b"))
    assert stale(project, first) == ["data/few"]
    assert run(project, name)["metrics"] == {"n": 2}


@pytest.mark.parametrize(
    ("expression", "name", "form", "blamed"),
    [
        ("Path('data/n.txt').read_text()", "data/n.txt", "{}", "data/n.txt"),
        ("max(p.stem for p in Path('data/in').glob('*'))", "data/in/{}.txt", "", "data/in"),
        ("sys.path.append('data') or __import__('lib').N", "data/lib.py", "N = {}", "data/lib.py"),
        ("check_output([sys.executable, 'app/main.py'])", "app/main.py", "print({})", "code"),
    ],
    ids=["a file", "a folder", "an ignored module", "another process"],
)
def test_what_it_reads_of_the_project_counts(project, expression, name, form, blamed):
    def write(number):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name.format(number)).write_text(form.format(number))

    script = project.script(
        "import sys; from pathlib import Path; from subprocess import check_output\n"
        "(script.outputs() / 'own').write_text('1'); (script.outputs() / 'own').read_text()\n"
        f"script.report(n=int({expression}))"
    )
    write(1)
    first = run(project, script)
    Path("notes.md").write_text("No result depends on these.")
    assert run(project, script) == first
    write(20)
    assert stale(project, first) == [blamed]
    assert run(project, script)["metrics"] == {"n": 20}


def test_a_file_that_changed_while_it_ran_answers_nothing(project):
    Path("data/count").write_text("0")
    name = project.script(
        "from pathlib import Path\n"
        "script.report(n=(n := int(Path('data/count').read_text())))\n"
        "Path('data/count').write_text(str(n + 1))"
    )
    assert [run(project, name)["metrics"]["n"] for _ in range(2)] == [0, 1]


def test_a_measured_command_is_stale_once_the_projects_source_changes(project):
    project.objective.goal_file.write_text(
        "<completion_criteria>\n- command: sh app.sh\n</completion_criteria>\n"
    )
    Path("app.sh").write_text("true")
    project("objective", "status", "idea", "--measure")
    assert not project.json("objective", "status", "idea")["criteria"][0]["stale"]
    Path("app.sh").write_text("false")
    assert project.json("objective", "status", "idea")["criteria"][0]["stale"] == ["source"]
