"""Fits the embedding network: a frame must pick its sibling out of a batch of strangers."""

from collections.abc import Sequence
from dataclasses import dataclass

import mlx.core as mx
import mlx.optimizers
import numpy as np

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping import Settings
from hdrgroup.grouping.arrays import Floats, Indices
from hdrgroup.grouping.embed import unit
from hdrgroup.grouping.network import HINTS, KERNEL, convolve
from hdrgroup.grouping.photos import Photos
from hdrgroup.grouping.planes import COLUMNS, FLIPPED, MIRRORED, PLANES, ROWS, draw_planes
from hdrgroup.training.settings import TrainingSettings

BATCH = 256  # pairs
HIDDEN, CHANNELS = 48, 3  # an embedding has CHANNELS numbers for each of 96 cells
TEMPERATURE = 0.06
CROWD = 2.0  # the log of how many real strangers each one in a batch stands for
LEARNING_RATE, WEIGHT_DECAY = 0.006, 0.05


@dataclass(frozen=True)
class Siblings:
    planes: Floats  # (n, ROWS, COLUMNS, PLANES) in half precision
    exposures: Floats  # (n,)
    groups: Indices  # (n,)
    pairs: Indices  # (m, 2) frames of one group, one or two steps of exposure apart
    needs: Floats  # (m,) how much each pair has to teach


def draw_siblings(
    photos: Photos, rows: Indices, groups: Indices, most: int, settings: Settings
) -> Siblings:
    rows = rows[np.lexsort((photos.exposures[rows], groups[rows]))][:most]
    planes = np.zeros((len(rows), ROWS, COLUMNS, PLANES), np.float16)
    for out, row in zip(planes, rows, strict=True):
        out[:] = draw_planes(
            photos.thumbnails[row], photos.profiles[row], settings.embedding.edge_floor
        )
    groups, places = groups[rows], np.arange(len(rows))
    pairs = np.concatenate([np.column_stack([places[:-step], places[step:]]) for step in (1, 2)])
    pairs = pairs[groups[pairs[:, 0]] == groups[pairs[:, 1]]]

    # The pairs whose edges agree least need the most practice. A long bracket counts for less.
    edges = planes[..., :2].reshape(len(rows), ROWS * COLUMNS * 2).astype(np.float32)
    edges /= np.linalg.norm(edges, axis=1, keepdims=True) + 1e-3
    agreement = np.einsum("pi,pi->p", *edges[pairs.T])
    owners = groups[pairs[:, 0]]
    needs = (1.05 - agreement) ** 2 / np.bincount(owners)[owners] ** 0.7
    return Siblings(planes, photos.exposures[rows], groups, pairs, needs)


def fit_network(sources: Sequence[Siblings], settings: TrainingSettings) -> list[Floats]:
    """Each batch comes from one source, whose strangers are the most alike."""
    shares = np.sqrt([source.needs.sum(dtype=np.float64) for source in sources])
    if not shares.any():
        raise HdrGroupError("training needs several groups, and some with more than one frame")
    random = np.random.default_rng(settings.seed)
    layers = [
        mx.array(random.normal(0, 0.15, (KERNEL * KERNEL * PLANES, HIDDEN))),
        mx.zeros((HINTS, HIDDEN)),
        mx.array(random.normal(0, 0.04, (HIDDEN, CHANNELS))),
    ]
    schedule = mlx.optimizers.cosine_decay(LEARNING_RATE, settings.embedding_steps)
    optimiser = mlx.optimizers.AdamW(schedule, weight_decay=WEIGHT_DECAY)
    for number in random.choice(len(sources), settings.embedding_steps, p=shares / shares.sum()):
        source = sources[number]
        chances = source.needs / source.needs.sum()
        size = min(BATCH, len(chances))
        frames = source.pairs[random.choice(len(chances), size, p=chances)].T.ravel()
        planes = _varied(source.planes[frames].astype(np.float32), random)
        gradients = mx.grad(lambda layers: _loss(layers, planes, source, frames))(layers)  # noqa: B023
        layers = optimiser.apply_gradients({"": gradients}, {"": layers})[""]
        mx.eval(layers, optimiser.state)
    return [np.array(layer) for layer in layers]


def _loss(layers: list[mx.array], planes: Floats, source: Siblings, frames: Indices) -> mx.array:
    """InfoNCE. `frames` holds one side of each pair, then the other."""
    vectors = unit(convolve(layers, planes, source.exposures[frames]))
    own = (vectors * mx.roll(vectors, len(frames) // 2, 0)).sum(1) / TEMPERATURE
    related = source.groups[frames, None] == source.groups[frames]
    strangers = (vectors / TEMPERATURE) @ vectors.T - mx.array(np.float32(100) * related)
    return (mx.logaddexp(mx.logsumexp(strangers, 1) + CROWD, own) - own).mean()


def _varied(planes: Floats, random: np.random.Generator) -> Floats:
    if random.random() < 0.5:
        planes = planes[:, :, ::-1] * MIRRORED
    if random.random() < 0.3:
        planes = planes[:, ::-1] * FLIPPED
    return np.roll(planes, tuple(random.integers(2, size=2)), (1, 2))
