import mlx.core as mx
import numpy as np
import pytest

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.models import SHIPPED, load_models


def test_a_classifier_agrees_with_numpy():
    classifier = load_models().pair
    rows = np.random.default_rng(0).normal(size=(300, classifier.layers[0].shape[1]))
    a, b, c, d, e, f = classifier.layers
    expected = (((rows @ a + b).clip(0) @ c + d).clip(0) @ e + f).mean(0)[:, 0]
    np.testing.assert_allclose(classifier(rows), expected, rtol=1e-3, atol=1e-3)


def test_weights_survive_a_round_trip(tmp_path):
    models = load_models()
    models.save(tmp_path / "copy")
    copy = load_models(str(tmp_path / "copy"))
    assert all(map(np.array_equal, copy.merge.layers, models.merge.layers))
    assert SHIPPED.stat().st_size < 5_000_000


def test_other_files_are_refused_by_name(tmp_path):
    (tmp_path / "text.safetensors").write_text("not weights")
    mx.save_safetensors(str(tmp_path / "foreign.safetensors"), {"a": mx.ones(2)})
    for name in ("text", "foreign", "absent"):
        with pytest.raises(HdrGroupError, match=name):
            load_models(str(tmp_path / f"{name}.safetensors"))
