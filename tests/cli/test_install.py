"""The package as users install it. Its dependencies and build backend come from this Python."""

import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PIP = sys.executable, "-m", "pip"
OFFLINE = "--no-deps", "--no-index", "--no-build-isolation"


def build_wheel(run, checkout):
    built = run(*PIP, "wheel", *OFFLINE, "--wheel-dir", checkout / "dist", checkout)
    assert built.returncode == 0, built.stderr
    return next((checkout / "dist").glob("*.whl"))


def commit(run, checkout):
    git = "git", "-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"
    for words in (["init"], ["add", "."], ["commit", "--message", "Start"]):
        assert run(*git, *words, cwd=checkout).returncode == 0
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("source", [build_wheel, commit])
def test_an_install_groups_from_another_folder(run, checkout, shoot, read_groups, tmp_path, source):
    images, groups = shoot
    site = tmp_path / "site"
    done = run(*PIP, "install", *OFFLINE, "--no-compile", "--target", site, source(run, checkout))
    assert done.returncode == 0, done.stderr
    checkout.rename(tmp_path / "gone")

    hdrgroup, where = site / "bin/hdrgroup", {"cwd": tmp_path, "PYTHONPATH": str(site)}
    assert str(site / "hdrgroup/configs") in run(hdrgroup, "doctor", **where).stdout
    done = run(hdrgroup, "group", images, "--out", "groups.csv", "device=cpu", **where)
    assert done.returncode == 0, done.stderr
    assert read_groups(tmp_path / "groups.csv", more_columns=True) == groups


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_requirements_pin_what_pyproject_needs(root, platform):
    def applying(lines):
        parsed = [Requirement(line) for line in lines if not line.startswith("#")]
        here = {"sys_platform": platform}
        return {
            canonicalize_name(each.name): each
            for each in parsed
            if not each.marker or each.marker.evaluate(here)
        }

    pins = applying((root / "requirements.txt").read_text().splitlines())
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    assert all([clause.operator for clause in pin.specifier] == ["=="] for pin in pins.values())
    for name, needed in applying(project["dependencies"]).items():
        (pinned,) = pins[name].specifier
        assert pinned.version in needed.specifier
    # On Metal, these write into NumPy's arrays.
    assert not [*applying(project["dependencies"])["mlx"].specifier.filter(["0.32.1", "0.32.3"])]
    assert (
        pins["mlx-cpu" if platform == "linux" else "mlx-metal"].specifier == pins["mlx"].specifier
    )


@pytest.mark.parametrize(("minor", "refused"), [(10, True), (14, False), (15, True)])
def test_make_refuses_a_python_without_wheels(run, root, tmp_path, minor, refused):
    python = tmp_path / "python.py"  # runs `-c PROGRAM` as that version, and skips `-m venv`
    python.write_text(
        f"import sys\nsys.version_info = (3, {minor}, 0)\nif sys.argv[1] == '-c': exec(sys.argv[2])"
    )
    words = "-f", root / "Makefile", ".venv/bin/python", f"PYTHON={sys.executable} {python}"
    done = run("make", *words, cwd=tmp_path)
    assert (done.returncode != 0, "make PYTHON=python3.13" in done.stderr) == (refused, refused)
