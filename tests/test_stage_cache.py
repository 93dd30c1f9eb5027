import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hdrgroup
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping import Settings, Watcher, group_photos
from hdrgroup.grouping.device import select
from hdrgroup.grouping.models import load_models
from hdrgroup.grouping.pipeline import group_rows
from hdrgroup.grouping.settings import (
    ClusterSettings,
    EmbeddingSettings,
    NeighbourSettings,
    PairSettings,
)
from hdrgroup.stage_cache import StageCache

ALL = {"photos", "embeddings", "neighbours", "pairs"}


def fill(folder, paths, settings):
    """Group through the cache. Gives the groups, and the stages that made a new entry."""
    before = set(folder.glob("*"))
    with StageCache(folder).table(paths, settings, select("auto"), Watcher()) as table:
        rows = np.arange(len(paths))
        groups = group_rows(table, rows, load_models(settings.weights), settings).groups
    return groups, {entry.name.split("-")[0] for entry in set(folder.glob("*")) - before}


@pytest.fixture
def paths(rendered):
    return rendered.paths[:16]


def test_a_second_run_computes_nothing_and_agrees_with_the_pipeline(paths, tmp_path):
    expected = group_photos(paths, Settings()).groups
    assert fill(tmp_path, paths, Settings()) == (expected, ALL)
    assert fill(tmp_path, paths, Settings()) == (expected, set())


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ({"cluster": ClusterSettings(threshold=0.6)}, set()),
        ({"pairs": PairSettings(steady_shift=0.3)}, {"pairs"}),
        ({"neighbours": NeighbourSettings(count=8)}, {"neighbours"}),
        ({"embedding": EmbeddingSettings("edges")}, {"embeddings", "neighbours"}),
    ],
)
def test_a_setting_recomputes_only_what_it_changes(paths, tmp_path, change, stages):
    fill(tmp_path, paths, Settings())
    assert fill(tmp_path, paths, Settings(**change))[1] == stages


def test_other_weights_and_other_photos_are_recomputed(paths, tmp_path):
    fill(tmp_path / "cache", paths, Settings())
    models = load_models()
    replace(models, embedding=[2 * layer for layer in models.embedding]).save(tmp_path / "other")
    other = Settings(weights=str(tmp_path / "other"))
    assert fill(tmp_path / "cache", paths, other)[1] == {"embeddings", "neighbours"}
    assert fill(tmp_path / "cache", paths[1:], Settings())[1] == ALL


def test_editing_a_stage_recomputes_it_and_those_that_use_it(paths, tmp_path):
    package = shutil.copytree(Path(hdrgroup.__file__).parent, tmp_path / "src/hdrgroup")
    shutil.copy(__file__, tmp_path / "src/caching.py")
    program = (
        "from caching import *\n"
        "print(*fill(Path('cache'), list(map(Path, sys.argv[1:])), Settings())[1])"
    )

    def recomputed_after(module, line):
        with (package / f"grouping/{module}.py").open("a") as source:
            print(line, file=source)
        printed = subprocess.check_output(
            [sys.executable, "-c", program, *paths],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": "src"},
            text=True,
        )
        return set(printed.split())

    assert recomputed_after("read", "") == ALL
    assert recomputed_after("read", "# only a comment") == set()
    assert recomputed_after("align", "REFINEMENTS = 2") == {"pairs"}
    assert recomputed_after("planes", "TAIL = 0.05") == {"embeddings", "neighbours"}
    assert recomputed_after("read", "MAX_PIXELS = 10**8") == ALL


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
