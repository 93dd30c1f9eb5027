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
from hdrgroup.fingerprints import SHIPPED_WEIGHTS
from hdrgroup.grouping import weights_v1
from hdrgroup.grouping.arrays import Mask
from hdrgroup.grouping.models import Classifier, Tensors

FORMAT = "hdrgroup-weights-2"
CLASSIFIERS = "pair", "merge", "confidence"
_NO_PHOTOS = np.zeros(0, np.uint64)


@dataclass(frozen=True)
class Weights:
    embedding: Tensors
    pair: Classifier  # from a pair's statistics: are these two frames in one group?
    merge: Classifier  # from the evidence about two groups: are they one?
    confidence: Classifier  # from the closest decisions on a finished group: is it exactly right?
    fitted_on: NDArray[np.uint64] = field(default_factory=_NO_PHOTOS.copy)  # sorted
    network: Tensors = field(default_factory=dict)  # of the pair network, if one has been fitted

    def has_seen(self, paths: Sequence[Path]) -> Mask:
        """Which photos these weights were fitted on. A copy counts; one saved anew does not."""
        return np.isin(hash_photos(paths), self.fitted_on)

    @property
    def tensors(self) -> dict[str, NDArray[Any]]:
        parts = {part: getattr(self, part).tensors for part in CLASSIFIERS}
        parts |= {"embedding": self.embedding, "network": self.network}
        named = {f"{part}.{name}": parts[part][name] for part in parts for name in parts[part]}
        return named | ({"fitted_on": self.fitted_on} if len(self.fitted_on) else {})

    def save(self, path: Path) -> None:
        inputs = {part: getattr(self, part).inputs for part in CLASSIFIERS}
        arrays = {name: mx.array(tensor) for name, tensor in self.tensors.items()}
        with replacing(path) as scratch, scratch.open("wb") as file:
            mx.save_safetensors(file, arrays, {"format": FORMAT, "inputs": json.dumps(inputs)})


def hash_photos(paths: Sequence[Path]) -> NDArray[np.uint64]:
    """64 bits of each file's content, and nothing of its name."""
    from hdrgroup.photo_hashes import photo_hashes  # here, as `solution.py` needs no SQLite

    return np.fromiter((int(each[:16], 16) for each in photo_hashes(paths)), np.uint64)


def existing_weights(setting: str) -> Path:
    if not (path := Path(setting or SHIPPED_WEIGHTS)).is_file():
        raise HdrGroupError(f"there are no weights at {path}: `hdrgroup train` makes some")
    return path


def load_weights(setting: str = "") -> Weights:
    """Read a file from `hdrgroup train`, or the shipped one."""
    path = str(existing_weights(setting))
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
    def own(part: str) -> Tensors:
        names = sorted(name for name in tensors if name.startswith(f"{part}."))
        return {name.removeprefix(f"{part}."): tensors[name] for name in names}

    def classifier(part: str) -> Classifier:
        found = Classifier.of(inputs[part], own(part))
        if found.model.layers[0].weight.shape[1] != len(inputs[part]):
            raise ValueError(f"its {part} model does not have {len(inputs[part])} inputs")
        return found

    pair, merge, confidence = map(classifier, CLASSIFIERS)
    fitted_on = tensors.get("fitted_on", _NO_PHOTOS)
    return Weights(own("embedding"), pair, merge, confidence, fitted_on, own("network"))


def _renamed(key: str) -> str:
    """Version 1 numbers the tensors of each part."""
    part, depth = key.split(".")
    if part == "embedding":
        return f"embedding.{weights_v1.EMBEDDING[int(depth)]}"
    return f"{part}.layers.{int(depth) // 2}.{'bias' if int(depth) % 2 else 'weight'}"
