"""Fits the embedding network: a frame must pick its sibling out of a batch of strangers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import mlx.core as mx
import mlx.optimizers
import numpy as np

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.arrays import Floats, Indices, slices
from hdrgroup.grouping.embed import Network, unit
from hdrgroup.grouping.embed.planes import draw_planes
from hdrgroup.grouping.photos import Photos
from hdrgroup.training.settings import TrainingSettings

BATCH = 256  # pairs
TEMPERATURE = 0.06
STRANGERS = 2.0  # the log of how many real strangers each one in a batch stands for
LEARNING_RATE, WEIGHT_DECAY = 0.006, 0.05
EDGE_FLOOR = 0.012  # for judging how hard a pair is


@dataclass(frozen=True)
class Siblings:
    inputs: Floats  # (n, ...) the network's, in half precision
    exposures: Floats  # (n,)
    groups: Indices  # (n,)
    pairs: Indices  # (m, 2) frames of one group, one or two steps of exposure apart
    hardness: Floats  # (m,) how often to draw each pair


def draw_siblings(
    photos: Photos, rows: Indices, groups: Indices, most: int, network: Network
) -> Siblings:
    rows = rows[np.lexsort((photos.exposures[rows], groups[rows]))][:most]
    inputs, directions = [], []
    for batch in slices(len(rows), 32):
        frames = photos.frames(rows[batch], network.view)
        inputs.append(network.inputs(frames).astype(np.float16))
        directions.append(draw_planes(frames, EDGE_FLOOR)[..., :2])
    groups, places = groups[rows], np.arange(len(rows))
    pairs = np.concatenate([np.column_stack([places[:-step], places[step:]]) for step in (1, 2)])
    pairs = pairs[groups[pairs[:, 0]] == groups[pairs[:, 1]]]

    # The pairs whose edges agree least need the most practice. A long bracket counts for less.
    edges = np.concatenate(directions).reshape(len(rows), -1)
    edges /= np.linalg.norm(edges, axis=1, keepdims=True) + 1e-3
    agreement = np.einsum("pi,pi->p", *edges[pairs.T])
    owners = groups[pairs[:, 0]]
    hardness = (1.05 - agreement) ** 2 / np.bincount(owners)[owners] ** 0.7
    return Siblings(np.concatenate(inputs), photos.exposures[rows], groups, pairs, hardness)


def fit_network(
    network: Network, sources: Sequence[Siblings], settings: TrainingSettings
) -> dict[str, Floats]:
    """Each batch comes from one source, whose strangers are the most alike."""
    shares = np.sqrt([source.hardness.sum(dtype=np.float64) for source in sources])
    if not shares.any():
        raise HdrGroupError("training needs several groups, and some with more than one frame")

    def loss(
        layers: dict[str, mx.array], inputs: Floats, source: Siblings, rows: Indices
    ) -> mx.array:
        """InfoNCE. `rows` holds one side of each pair, then the other."""
        vectors = unit(network.forward(layers, inputs, source.exposures[rows]))
        own = (vectors * mx.roll(vectors, len(rows) // 2, 0)).sum(1) / TEMPERATURE
        related = source.groups[rows, None] == source.groups[rows]
        strangers = (vectors / TEMPERATURE) @ vectors.T - mx.array(np.float32(100) * related)
        return (mx.logaddexp(mx.logsumexp(strangers, 1) + STRANGERS, own) - own).mean()

    random = np.random.default_rng(settings.seed)
    layers = {name: mx.array(layer) for name, layer in network.start(random).items()}
    schedule = mlx.optimizers.cosine_decay(LEARNING_RATE, settings.embedding_steps)
    optimiser = mlx.optimizers.AdamW(schedule, weight_decay=WEIGHT_DECAY)
    for number in random.choice(len(sources), settings.embedding_steps, p=shares / shares.sum()):
        source = sources[number]
        chances = source.hardness / source.hardness.sum()
        size = min(BATCH, len(chances))
        rows = source.pairs[random.choice(len(chances), size, p=chances)].T.ravel()
        inputs = network.augmented(source.inputs[rows].astype(np.float32), random)
        gradients = mx.grad(partial(loss, inputs=inputs, source=source, rows=rows))(layers)
        layers = optimiser.apply_gradients(gradients, layers)
        mx.eval(layers, optimiser.state)
    return {name: np.array(layer) for name, layer in layers.items()}
