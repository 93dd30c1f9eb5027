"""Embeds thumbnails so that layout matters much and exposure little."""

from dataclasses import dataclass

import mlx.core as mx
import numpy as np
from numpy.typing import NDArray

from hdrgroup.grouping.arrays import Bytes, Floats, padded
from hdrgroup.grouping.edges import edge_map
from hdrgroup.grouping.network import convolve
from hdrgroup.grouping.planes import COLUMNS, PLANES, ROWS, draw_planes
from hdrgroup.grouping.settings import EmbeddingSettings

Embeddings = NDArray[np.int8]

BATCH = 32
# An embedding is a unit vector times SCALE, rounded. Products of such whole numbers are exact in
# float32, so neighbours do not depend on the order of a sum.
SCALE = 300


@dataclass(frozen=True)
class Embedder:
    settings: EmbeddingSettings
    layers: list[Floats]  # the network's

    def __call__(self, thumbnails: Bytes, profiles: Floats, exposures: Floats) -> Embeddings:
        """(n, length), for n up to BATCH."""
        planes = np.zeros((BATCH, ROWS, COLUMNS, PLANES), np.float32)
        for row, (thumbnail, profile) in enumerate(zip(thumbnails, profiles, strict=True)):
            planes[row] = draw_planes(thumbnail, profile, self.settings.edge_floor)
        if self.settings.kind == "edges":
            vectors = edge_map(planes)
        else:
            vectors = convolve(list(map(mx.array, self.layers)), planes, padded(exposures, BATCH))
        whole = mx.clip(mx.round(SCALE * unit(vectors)), -127, 127).astype(mx.int8)
        return np.array(whole)[: len(thumbnails)]


def unit(vectors: mx.array) -> mx.array:
    return vectors * mx.rsqrt((vectors * vectors).sum(1, keepdims=True) + 1e-6)
