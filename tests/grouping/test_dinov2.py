"""The MLX port against Hugging Face's PyTorch model, whose tokens `dinov2/record.py` saved."""

import shutil
import sys
from pathlib import Path

import mlx.core as mx
import numpy as np
import pytest

import hdrgroup
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.embed import dinov2

TINY = Path(__file__).with_name("dinov2")
PIXELS = np.sin(np.arange(2 * 112 * 168 * 3).reshape(2, 112, 168, 3) ** 1.1 / 900)


def difference(model, name):
    tokens = np.array(model(mx.array(PIXELS))[:, ::16])
    return np.abs(tokens - np.load(TINY / "tokens.npz")[name]).max()


def test_a_tiny_model_agrees_with_the_reference():
    assert difference(dinov2._load(str(TINY), ""), "tiny") < 1e-4


def test_the_hubs_model_agrees_with_the_reference_and_groups_photos(short):
    try:
        model = dinov2._load(dinov2.Dinov2.model, dinov2.Dinov2.revision)
    except HdrGroupError:
        pytest.skip("needs the model hub")
    assert difference(model, "small") < 1e-3
    truth = {}
    for path, group, case in zip(short.paths, short.group, short.case, strict=True):
        if case == "tripod":
            truth.setdefault(group, []).append(path)
    brackets = list(truth.values())[:2]
    found = hdrgroup.group_images(
        [path for each in brackets for path in each], ["embedding=dinov2"]
    )
    assert sorted(map(sorted, found)) == sorted(sorted(p.name for p in each) for each in brackets)


def test_an_edit_to_a_models_folder_is_noticed(short, tmp_path):
    folder = shutil.copytree(TINY, tmp_path / "model")
    words = "embedding=dinov2", f"embedding.model={folder}", "neighbours.count=1"

    def embeddings():
        dinov2._load.cache_clear()
        return hdrgroup.load_tables(short.folder, words).embeddings

    before, config = embeddings(), folder / "config.json"
    config.write_text(config.read_text().replace('hidden_layers": 2', 'hidden_layers": 1'))
    assert not before.equals(embeddings())


@pytest.mark.parametrize(("model", "remedy"), [("a/b", r"\.\[dinov2\]"), (".", "a folder with")])
def test_a_model_that_cannot_be_had_gives_the_remedy(rendered, monkeypatch, model, remedy):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(HdrGroupError, match=remedy):
        hdrgroup.group_images(rendered.paths[:1], ["embedding=dinov2", f"embedding.model={model}"])
