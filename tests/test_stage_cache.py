import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hdrgroup
from hdrgroup import fingerprints
from hdrgroup.config import load_settings
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping import Settings, group_photos
from hdrgroup.grouping.pipeline import group_rows
from hdrgroup.grouping.weights import load_weights
from hdrgroup.stage_cache import StageCache

ALL = {"photos", "embeddings", "neighbours", "pairs"}


def fill(folder, paths, settings):
    """Group through the cache. Gives the result, and the stages that made a new entry."""
    before, weights = set(folder.glob("*")), load_weights(settings.weights)
    with StageCache(folder).features(paths, settings, weights.embedding) as features:
        found = group_rows(features, np.arange(len(paths)), weights, settings)
    made = {entry.name.split("-")[0] for entry in set(folder.glob("*")) - before}
    return (found.groups, found.confidence), made


@pytest.fixture
def paths(rendered):
    return rendered.paths[:16]


@pytest.fixture
def expected(paths):
    found = group_photos(paths, Settings())
    return found.groups, found.confidence


def test_a_second_run_computes_nothing_and_agrees_with_the_pipeline(paths, expected, tmp_path):
    assert fill(tmp_path, paths, Settings()) == (expected, ALL)
    assert fill(tmp_path, paths, Settings()) == (expected, set())


@pytest.mark.parametrize(
    ("override", "stages"),
    [
        ("cluster.threshold=0.6", set()),
        ("cluster=single_link", set()),
        ("pairs.steady_shift=0.3", {"pairs"}),
        ("pairs=colour", {"pairs"}),
        ("neighbours.count=8", {"neighbours"}),
        ("embedding=edges", {"embeddings", "neighbours"}),
    ],
)
def test_a_setting_recomputes_only_what_it_changes(paths, tmp_path, override, stages):
    fill(tmp_path, paths, Settings())
    assert fill(tmp_path, paths, load_settings([override]))[1] == stages


def test_other_weights_photos_and_libraries_are_recomputed(paths, tmp_path, monkeypatch):
    fill(tmp_path / "cache", paths, Settings())
    weights = load_weights()
    doubled = {name: 2 * layer for name, layer in weights.embedding.items()}
    replace(weights, embedding=doubled).save(tmp_path / "other")
    other = Settings(weights=str(tmp_path / "other"))
    assert fill(tmp_path / "cache", paths, other)[1] == {"embeddings", "neighbours"}
    assert fill(tmp_path / "cache", paths[1:], Settings())[1] == ALL

    libraries = fingerprints._libraries()
    assert any(np.__version__ in each for each in libraries["numpy"])
    monkeypatch.setitem(libraries, "matplotlib", ["another"])
    assert fill(tmp_path / "cache", paths, Settings())[1] == set()
    monkeypatch.setitem(libraries, "cv2", ["another"])
    assert fill(tmp_path / "cache", paths, Settings())[1] == ALL


class Copy:
    """A copy of the package, which new processes group with."""

    def __init__(self, folder, paths):
        self.folder, self.paths = folder, paths
        self.package = shutil.copytree(Path(hdrgroup.__file__).parent, folder / "src/hdrgroup")
        shutil.copy(__file__, folder / "src/caching.py")

    def append(self, name, line):
        with (self.package / name).open("a") as source:
            print(line, file=source)

    def group(self, first=""):
        program = (
            f"from caching import *\n{first}\n"
            "(groups, _), made = fill(Path('cache'), list(map(Path, sys.argv[1:])), Settings())\n"
            "print(json.dumps([groups, list(made)]))"
        )
        command, env = [sys.executable, "-c", program], os.environ | {"PYTHONPATH": "src"}
        printed = subprocess.check_output([*command, *self.paths], cwd=self.folder, env=env)
        groups, made = json.loads(printed)
        return groups, set(made)


@pytest.fixture
def copy(paths, tmp_path):
    return Copy(tmp_path, paths)


def test_editing_a_stage_recomputes_it_and_those_that_use_it(copy):
    def recomputed_after(name, line):
        copy.append(f"grouping/{name}", line)
        return copy.group()[1]

    assert recomputed_after("photos/read.py", "") == ALL
    assert recomputed_after("photos/read.py", "# only a comment") == set()
    assert recomputed_after("cluster/agglomerative.py", "LARGE = 33") == set()
    assert recomputed_after("pairs/colour.py", "UNUSED = 1") == set()
    assert recomputed_after("pairs/align.py", "REFINEMENTS = 2") == {"pairs"}
    assert recomputed_after("embed/planes.py", "TAIL = 0.05") == {"embeddings", "neighbours"}
    assert recomputed_after("loaded_somehow.py", "NEW = 1") == ALL


def test_work_done_during_an_edit_is_credited_to_no_code(copy):
    ruin = "print('LEVELS = LEVELS * 0', file=open('src/hdrgroup/grouping/photos/tones.py', 'a'))"
    sound, _ = copy.group(first=ruin)  # which it had loaded by then
    ruined, made = copy.group()
    assert made == ALL and ruined != sound


@pytest.mark.parametrize("damage", ["cut short", "zeroed", "deleted"])
def test_a_damaged_entry_is_computed_again(paths, expected, tmp_path, caplog, damage):
    fill(tmp_path, paths, Settings())
    for file in sorted(tmp_path.glob("*/*")):
        content = file.read_bytes()
        file.unlink()
        if damage == "cut short":
            file.write_bytes(content[: len(content) // 2])
        elif damage == "zeroed":
            file.write_bytes(content[:-20][:128].ljust(len(content), b"\0"))
        caplog.clear()
        assert fill(tmp_path, paths, Settings())[0] == expected
        assert "is damaged" in caplog.text and file.read_bytes() == content


def test_a_cache_that_cannot_be_written_costs_one_warning(paths, expected, tmp_path, caplog):
    (tmp_path / "file").touch()  # stops root too, as a folder's permissions would not
    assert fill(tmp_path / "file/cache", paths, Settings())[0] == expected
    (warning,) = caplog.messages
    assert "cannot write the stage cache" in warning


def test_the_cap_removes_the_oldest_entries_and_nothing_foreign(paths, tmp_path, monkeypatch):
    (tmp_path / "notes").mkdir()
    monkeypatch.setenv("HDRGROUP_CACHE_GB", "0.0006")
    fill(tmp_path, paths, Settings())
    fill(tmp_path, paths[1:], Settings())
    assert sum(file.stat().st_size for file in tmp_path.glob("*/*")) <= 600_000
    assert fill(tmp_path, paths[1:], Settings())[1] == set()
    assert "photos" in fill(tmp_path, paths, Settings())[1]
    assert (tmp_path / "notes").exists()

    monkeypatch.setenv("HDRGROUP_CACHE_GB", "lots")
    with pytest.raises(HdrGroupError, match="HDRGROUP_CACHE_GB"):
        fill(tmp_path, paths, Settings())
