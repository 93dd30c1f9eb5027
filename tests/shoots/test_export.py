import signal
import subprocess
import sys

import pytest

from hdrgroup.cli import main

GROUPS = [["a/D1.JPG", "a/D1.NEF", "a/D2.JPG", "b/d1.jpg"], ["b/D2.JPG"]]
LAYOUT = {
    "001_D1/D1.JPG": b"a/D1.JPG",
    "001_D1/D1.NEF": b"a/D1.NEF",
    "001_D1/D2.JPG": b"a/D2.JPG",
    "001_D1/2_d1.jpg": b"b/d1.jpg",
    "002_D2/D2.JPG": b"b/D2.JPG",
}
KILLED_IN_THE_THIRD_COPY = """
import os, shutil, signal, sys
from hdrgroup.cli import main

def cut_short(source, target):
    target.write_bytes(b"half")
    os.kill(os.getpid(), signal.SIGKILL)

copies = iter([shutil.copyfile, shutil.copyfile, cut_short])
shutil.copyfile = lambda source, target: next(copies)(source, target)
main(sys.argv[1:])
"""


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def export(card, contents, out):
    """Runs the command. After every test, the originals must have their names and bytes."""
    for name in (name for names in GROUPS for name in names):
        (card.folder / name).parent.mkdir(exist_ok=True)
        (card.folder / name).write_text(name)
    card.list(GROUPS)
    originals = contents(card.folder)
    yield lambda *words, to=out: main(["export", str(card.table), str(to), *words])
    assert contents(card.folder) == originals


@pytest.fixture
def exported(contents, out):
    return lambda: {name: data for name, data in contents(out).items() if name != ".hdrgroup.json"}


@pytest.mark.parametrize("words", [[], ["--link"], ["--hard-link"]])
def test_a_second_run_changes_nothing(export, exported, card, out, words):
    def stamps():
        return {path: (path.lstat().st_ino, path.lstat().st_ctime_ns) for path in out.rglob("*")}

    assert export(*words) == 0
    assert exported() == LAYOUT
    assert (out / "002_D2/D2.JPG").samefile(card.folder / "b/D2.JPG") == bool(words)
    before = stamps()
    assert export(*words) == 0
    assert stamps() == before


def test_a_killed_run_is_finished_by_the_next(export, exported, card, out):
    command = [sys.executable, "-c", KILLED_IN_THE_THIRD_COPY, "export", card.table, out]
    assert subprocess.run(command).returncode == -signal.SIGKILL
    assert b"half" in exported().values()
    assert export() == 0
    assert exported() == LAYOUT


def test_a_dry_run_lists_the_work_and_writes_nothing(export, out, capsys):
    assert export("--dry-run") == 0
    assert f"copy b/d1.jpg -> {out}/001_D1/2_d1.jpg" in capsys.readouterr().out
    assert not out.exists()


@pytest.mark.parametrize(("half", "left_out"), [("raw", "D1.JPG"), ("jpeg", "D1.NEF")])
def test_one_half_of_each_pair(export, exported, half, left_out):
    assert export("--prefer", half) == 0
    assert set(exported().values()) == set(LAYOUT.values()) - {f"a/{left_out}".encode()}


def test_nothing_is_overwritten_or_mixed(export, exported, card, out, capsys):
    assert export(to=card.folder) == 2
    assert export() == 0
    (out / "002_D2/D2.JPG").write_text("retouched")
    assert export() == 2
    card.list([GROUPS[0] + GROUPS[1]])
    assert export() == 2
    assert exported() == LAYOUT | {"002_D2/D2.JPG": b"retouched"}
    causes = ["already holds files", "overwrites nothing", "made from other groups"]
    assert all(map(str.__contains__, capsys.readouterr().err.splitlines(), causes))


def test_an_export_among_the_photos_is_not_grouped_again(card, bracket):
    names = card.burst("a", bracket(0))
    card.group()
    assert main(["export", str(card.table), str(card.folder / "brackets")]) == 0
    assert card.group() == [names]
