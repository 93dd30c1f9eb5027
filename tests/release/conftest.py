"""Each archive was written by that release's own code, with `record.sh`."""

import io
import json
import lzma
import tarfile
from functools import cache
from pathlib import Path

import pytest

from hdrgroup.cli import main

RELEASES = "09e55ae", "983a594"  # oldest first


def pytest_generate_tests(metafunc):
    """A test runs on every release from its module's `SINCE`."""
    first = RELEASES.index(metafunc.module.SINCE)
    metafunc.parametrize("release", RELEASES[first:])


@cache
def decompressed(release):
    return lzma.decompress(Path(__file__).with_name(f"{release}.tar.xz").read_bytes())


@pytest.fixture
def cli(release, tmp_path, monkeypatch, capsys):
    """Runs a command in the release's project, and returns what it printed."""
    with tarfile.open(fileobj=io.BytesIO(decompressed(release))) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.setenv("HDRGROUP_STATE", str(tmp_path / "state"))

    def cli(*words, status=0):
        capsys.readouterr()
        try:
            returned = main([str(word) for word in words])
        except SystemExit as ending:
            returned = ending.code
        out, err = capsys.readouterr()
        assert status in (returned, None), out + err
        return json.loads(out) if "--json" in words else out

    return cli


@pytest.fixture
def offered(cli):
    """What the release offered, and what it answered."""
    return json.loads(Path("offered.json").read_text())
