"""The weights file: named tensors, with the names of each classifier's inputs."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import mlx.core as mx
import numpy as np
from numpy.typing import NDArray

from hdrgroup.errors import HdrGroupError
from hdrgroup.files import replacing
from hdrgroup.fingerprints import SHIPPED_WEIGHTS, content_hash
from hdrgroup.grouping import weights_v1
from hdrgroup.grouping.arrays import Floats, Mask
from hdrgroup.grouping.models import Classifier

FORMAT = "hdrgroup-weights-2"
CLASSIFIERS = "pair", "merge", "confidence"


@dataclass(frozen=True)
class Weights:
    embedding: dict[str, Floats]  # the layers of the network
    pair: Classifier  # from a pair's statistics: are these two frames in one group?
    merge: Classifier  # from the evidence about two groups: are they one?
    confidence: Classifier  # from the doubts about a finished group: is it exactly right?
    fitted_on: NDArray[np.uint64] = field(default_factory=lambda: hash_photos([]))  # sorted

    def has_seen(self, paths: Sequence[Path]) -> Mask:
        """Which photos these weights were fitted on. A copy counts; one saved anew does not."""
        return np.isin(hash_photos(paths), self.fitted_on)

    def save(self, path: Path) -> None:
        tensors: dict[str, NDArray[Any]] = {f"embedding.{k}": v for k, v in self.embedding.items()}
        inputs = {}
        for part in CLASSIFIERS:
            model = getattr(self, part)
            inputs[part] = model.inputs
            tensors |= {_tensor(part, depth): layer for depth, layer in enumerate(model.layers)}
            if model.examples is not None:
                tensors[f"{part}.examples"] = model.examples
        if len(self.fitted_on):
            tensors["fitted_on"] = self.fitted_on
        arrays = {name: mx.array(tensor) for name, tensor in tensors.items()}
        with replacing(path) as scratch, scratch.open("wb") as file:
            mx.save_safetensors(file, arrays, {"format": FORMAT, "inputs": json.dumps(inputs)})


def hash_photos(paths: Sequence[Path]) -> NDArray[np.uint64]:
    """64 bits of each file's content, and nothing of its name."""
    return np.array([int(content_hash(path)[:16], 16) for path in paths], np.uint64)


def load_weights(setting: str = "") -> Weights:
    """Read a file from `hdrgroup train`, or the shipped one."""
    path = setting or str(SHIPPED_WEIGHTS)
    try:
        loaded = mx.load(path, "safetensors", return_metadata=True, stream=mx.cpu)
    except (RuntimeError, ValueError) as error:
        raise HdrGroupError(f"{path} is not a readable safetensors file: {error}") from error
    arrays, metadata = cast(tuple[dict[str, mx.array], dict[str, str]], loaded)
    tensors = {name: np.array(array) for name, array in arrays.items()}
    try:
        if metadata.get("format") == FORMAT:
            return _assemble(tensors, json.loads(metadata["inputs"]))
        if metadata.get("format") == weights_v1.FORMAT:
            return _assemble({_renamed(key): tensors[key] for key in tensors}, weights_v1.INPUTS)
    except (KeyError, IndexError, ValueError) as error:
        raise HdrGroupError(f"{path} is damaged ({error}): restore it, or train again") from error
    raise HdrGroupError(f"{path} does not hold {FORMAT}: make it with `hdrgroup train`")


def _assemble(tensors: dict[str, NDArray[Any]], inputs: dict[str, list[str]]) -> Weights:
    def classifier(part: str) -> Classifier:
        count = sum(name.startswith(f"{part}.layers.") for name in tensors)
        layers = [tensors[_tensor(part, depth)] for depth in range(count + count % 2)]
        if layers[0].shape[1] != len(inputs[part]):
            raise ValueError(f"its {part} model does not have {len(inputs[part])} inputs")
        return Classifier(tuple(inputs[part]), layers, tensors.get(f"{part}.examples"))

    ours = [name for name in tensors if name.startswith("embedding.")]
    embedding = {name.removeprefix("embedding."): tensors[name] for name in sorted(ours)}
    pair, merge, confidence = map(classifier, CLASSIFIERS)
    return Weights(embedding, pair, merge, confidence, tensors.get("fitted_on", hash_photos([])))


def _tensor(part: str, depth: int) -> str:
    return f"{part}.layers.{depth // 2}.{'bias' if depth % 2 else 'weight'}"


def _renamed(key: str) -> str:
    """Version 1 numbers the tensors of each part."""
    part, depth = key.split(".")
    if part == "embedding":
        return f"embedding.{weights_v1.EMBEDDING[int(depth)]}"
    return _tensor(part, int(depth))
