from dataclasses import replace

import numpy as np
import pytest

from hdrgroup.cli import main
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping import Settings, group_photos
from hdrgroup.stage_cache import StageCache, default_folder
from hdrgroup.training.lessons import Examples
from hdrgroup.training.perceptrons import fit_classifier
from hdrgroup.training.settings import TrainingSettings
from hdrgroup.training.shards import cut_shards
from hdrgroup.training.train import Trainer

QUICK = TrainingSettings(
    folds=2, steps=150, embedding_steps=10, members=1, thinnings=1, shard_images=100
)


def test_trained_weights_group_photos(rendered, tmp_path, capsys):
    out = tmp_path / "new.safetensors"
    quick = ["training.folds=2", "training.steps=150", "training.embedding_steps=20"]
    assert main(["train", str(rendered.folder), "--out", str(out), *quick]) == 0
    assert "missed of" in capsys.readouterr().out
    groups = group_photos(rendered.paths, Settings(weights=str(out))).groups
    pure = [rows for rows in groups if len({rendered.group[row] for row in rows}) == 1]
    assert len(pure) >= 30 and len(groups) <= 48


def test_an_interrupted_fit_resumes_to_the_same_weights(rendered, tmp_path):
    def interrupt(line):
        if line.startswith("fitting merge"):
            raise KeyboardInterrupt

    cache, lines = StageCache(tmp_path), []
    with pytest.raises(KeyboardInterrupt):
        Trainer([rendered], Settings(), QUICK, cache, interrupt).fit()
    resumed = Trainer([rendered], Settings(), QUICK, cache, lines.append).fit()
    assert [line.split()[0] for line in lines] == ["resuming"] * 4 + ["fitting"]
    unbroken = Trainer([rendered], Settings(), QUICK, StageCache(default_folder())).fit()
    assert all(map(np.array_equal, resumed.merge.layers, unbroken.merge.layers))


def test_a_place_lies_in_one_shard_and_one_fold(rendered):
    shards = cut_shards([rendered], QUICK)
    homes = {
        (rendered.place[row], number, fold)
        for number, shard in enumerate(shards)
        for row, fold in zip(shard.rows, shard.folds, strict=True)
    }
    assert len(shards) > 1
    assert len(homes) == len(set(rendered.place))
    assert sum(len(shard.rows) for shard in shards) == len(rendered)


def test_too_few_places_are_refused(rendered):
    with pytest.raises(HdrGroupError, match="at least 2 places"):
        cut_shards([replace(rendered, place=("hall",) * len(rendered))], QUICK)


def test_a_few_wrong_labels_do_not_move_the_boundary():
    random = np.random.default_rng(0)
    rows = random.normal(size=(4000, 3)).astype(np.float32)
    truth = rows[:, 0] > 0
    spoilt = Examples(rows, truth ^ (random.random(4000) < 0.03))
    classifier = fit_classifier([spoilt], [1], replace(QUICK, steps=300))
    assert ((classifier(rows) > 0) == truth).mean() > 0.98
