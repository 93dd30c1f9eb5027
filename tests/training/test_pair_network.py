import pickle
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import hdrgroup
from hdrgroup.config import load_settings
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping import group_photos
from hdrgroup.grouping.models import tensors_of
from hdrgroup.grouping.pairs.network import OUTPUTS
from hdrgroup.grouping.weights import load_weights
from hdrgroup.stage_cache import StageCache
from hdrgroup.training import parts
from hdrgroup.training.fine_tune import FineTuner
from hdrgroup.training.settings import TrainingSettings

NETWORK = ["pairs=network", "pairs.width=8"]
QUICK = TrainingSettings(network_steps=120, network_batch=32, tuning_steps=20, thinnings=0)


@pytest.fixture(scope="module")
def fitted(rendered_hard, tmp_path_factory):
    """The weights' file, and the photos that the network and the models above it learned from."""
    given = {"labelled_pairs": set(), "gather_examples": set()}
    with pytest.MonkeyPatch.context() as patch:
        for name, paths in given.items():

            def noting(first, *more, paths=paths, real=getattr(parts, name)):  # noqa: B008
                paths.update(getattr(first, "paths", first))
                return real(first, *more)

            patch.setattr(parts, name, noting)
        cache = StageCache(tmp_path_factory.mktemp("cache"))  # with no checkpoint to resume from
        weights = FineTuner([rendered_hard], load_settings(NETWORK), QUICK, cache).fit()
    weights.save(path := tmp_path_factory.mktemp("network") / "weights")
    return path, *given.values()


def test_the_models_above_learn_from_other_photos_than_the_network(fitted, rendered_hard):
    path, own, others = fitted
    assert own and others and not own & others and own | others == set(rendered_hard.paths)
    weights = load_weights(str(path))
    assert set(OUTPUTS) <= set(weights.pair.inputs)
    assert "across.mean.network_changed" in weights.merge.inputs


def test_it_tells_siblings_from_others_on_unseen_photos(fitted, rendered):
    tables = hdrgroup.load_tables(rendered.folder, [*NETWORK, f"weights={fitted[0]}"])
    others, siblings = tables.pairs.groupby("same")["network_same"].median()
    assert siblings > others + 1 and tables.groups["right"].mean() > 0.9


def test_the_cache_follows_the_networks_weights(fitted, rendered):
    settings, weights = load_settings(NETWORK), load_weights(str(fitted[0]))
    raised = weights.network | {"head.bias": weights.network["head.bias"] + 0.5}
    with StageCache() as cache:
        first, second = (
            group_photos(rendered.paths[:20], settings, None, cache, None, each).graph.links
            for each in (weights, replace(weights, network=raised))
        )
    before, after = (each.statistics["network_same"][:5] for each in (first, second))
    assert (after - before).max() == pytest.approx(0.5, abs=1e-3), before


@pytest.mark.parametrize(
    ("overrides", "message"), [([], "need network_same"), (["pairs=network"], "another shape")]
)
def test_other_settings_than_those_of_the_fit_are_refused(fitted, rendered, overrides, message):
    with pytest.raises(HdrGroupError, match=message):
        hdrgroup.group_images(rendered.paths[:9], [*overrides, f"weights={fitted[0]}"])


@pytest.mark.parametrize("cell", [16, 4])
def test_a_pair_gets_one_answer_in_any_batch_process_and_kind_of_array(rendered, cell):
    settings = load_settings([*NETWORK, f"pairs.cell={cell}"])
    option = settings.pairs.using(tensors_of(settings.pairs.loaded().parameters()))
    photos = group_photos(rendered.paths[:12], settings).photos

    def measured(option, rows, xp=np):
        frames = (photos.frames(each, xp=xp) for each in (rows, rows + 1))
        return np.array(option.measure(*frames)[0])[:, -3:]

    together, copy = measured(option, np.arange(8)), pickle.loads(pickle.dumps(option))
    assert together.std() and np.array_equal(together[5:], measured(copy, np.arange(5, 8)))
    on_device = measured(option, np.arange(8), load_settings(["arrays=mlx"]).select_device().xp)
    assert on_device == pytest.approx(together, abs=0.02)


def test_batches_of_pairs_are_labelled_as_the_manifest_says(rendered_hard):
    groups = dict(zip(rendered_hard.filenames, rendered_hard.group, strict=True))
    cases = dict(zip(rendered_hard.filenames, rendered_hard.case, strict=True))
    batches = list(islice(hdrgroup.pair_batches(rendered_hard.folder, size=40), 3))
    assert [len(batch.comparison.firsts) for batch in batches] == [40] * 3
    files, labels = [f for b in batches for f in b.files], np.vstack([b.labels for b in batches])
    assert [groups[a] == groups[b] for a, b in files] == (labels[:, 0] == 1).tolist()
    changed = {cases[files[at][0]] for at in np.flatnonzero(labels[:, 2] == 1)}
    assert changed and changed <= {"changed", "rearranged"}
