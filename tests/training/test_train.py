from dataclasses import replace

import numpy as np
import pytest

from hdrgroup import group_images
from hdrgroup.cli import main
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping import Settings, group_photos
from hdrgroup.grouping.arrays import named
from hdrgroup.grouping.weights import load_weights
from hdrgroup.stage_cache import StageCache
from hdrgroup.training.examples import Examples
from hdrgroup.training.perceptrons import fit_classifier
from hdrgroup.training.rehearsal import tune_classifier
from hdrgroup.training.settings import TrainingSettings
from hdrgroup.training.shards import cut_shards
from hdrgroup.training.train import Trainer

QUICK = TrainingSettings(
    folds=2, steps=150, embedding_steps=10, members=1, thinnings=1, shard_images=100
)


@pytest.fixture(autouse=True)
def own_project(tmp_path, monkeypatch):
    """Away from the sets that a developer has added to this checkout's suite."""
    monkeypatch.chdir(tmp_path)


def test_trained_weights_group_photos(rendered, tmp_path, capsys):
    out = tmp_path / "new.safetensors"
    quick = ["training.folds=2", "training.steps=150", "training.embedding_steps=20"]
    assert main(["train", str(rendered.folder), "--out", str(out), *quick]) == 0
    said = capsys.readouterr()
    assert "missed of" in said.out and "--from shipped" in said.err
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


def test_fine_tuning_fits_a_new_input_and_keeps_the_old_answers():
    random = np.random.default_rng(0)
    old = random.normal(size=(4000, 2)).astype(np.float32)
    start = fit_classifier([Examples(("a", "b"), old, old[:, 0] > 0)], [1], QUICK)
    # The new rows lie far out along b, where the new input alone decides.
    new = (random.normal(size=(2000, 3)) + np.array([0, 6, 0])).astype(np.float32)
    examples = Examples(("a", "b", "c"), new, new[:, 2] > 0)
    tuned = tune_classifier(start, start, [examples], replace(QUICK, tuning_steps=400))
    assert ((tuned(named("abc", new)) > 0) == examples.same).mean() > 0.9
    before = named("ab", old) | {"c": random.normal(size=len(old))}
    assert ((tuned(before) > 0) == (old[:, 0] > 0)).mean() > 0.85
    assert tuned.examples.shape == (QUICK.kept_examples, 3)


def test_train_from_shipped_says_what_changed_and_remembers_the_data(rendered, tmp_path, capsys):
    out, quick = tmp_path / "tuned", ["pairs=colour", "training.tuning_steps=30"]
    assert (
        main(["train", str(rendered.folder), "--from", "shipped", "--out", str(out), *quick]) == 0
    )
    said = capsys.readouterr().out
    assert "fold 1 left out" in said and "Verdict: inconclusive" in said
    tuned = load_weights(str(out))
    assert tuned.has_seen(rendered.paths).all()
    assert set(load_weights().fitted_on) < set(tuned.fitted_on)
    assert tuned.pair.layers[0][:, tuned.pair.inputs.index("hue_patch")].any()
    assert 38 <= len(group_images(rendered.paths, [f"weights={out}", "pairs=colour"])) <= 42
