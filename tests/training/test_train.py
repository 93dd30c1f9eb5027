from dataclasses import replace

import numpy as np
import pytest

from hdrgroup import group_images
from hdrgroup.cli import main
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping import Settings, group_photos
from hdrgroup.grouping.weights import load_weights
from hdrgroup.stage_cache import StageCache
from hdrgroup.training.examples import Examples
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
    unbroken = Trainer([rendered], Settings(), QUICK, StageCache()).fit()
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
    spoilt = Examples(("a", "b", "c"), rows, truth ^ (random.random(4000) < 0.03))
    classifier = fit_classifier([spoilt], [1], replace(QUICK, steps=300))
    assert ((classifier(dict(zip("abc", rows.T, strict=True))) > 0) == truth).mean() > 0.98


def test_other_options_are_trained_too(rendered, tmp_path, capsys):
    out, options = tmp_path / "new.safetensors", ["embedding=edges", "pairs=colour"]
    quick = "training.folds=2", "training.steps=150", "training.thinnings=0", "cluster=single_link"
    assert main(["train", str(rendered.folder), "--out", str(out), *quick, *options]) == 0
    assert "hue_patch" in load_weights(str(out)).pair.inputs
    groups = group_images(rendered.paths, [f"weights={out}", "cluster=single_link", *options])
    assert 25 <= len(groups) <= 50
    with pytest.raises(HdrGroupError, match="the weights need hue_overlap"):
        group_images(rendered.paths[:9], [f"weights={out}"])
