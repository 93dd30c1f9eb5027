"""Shortlists, for each photo, the few others whose embeddings are nearest."""

from dataclasses import dataclass

import mlx.core as mx
import numpy as np

from hdrgroup.grouping.arrays import Floats, Indices, padded, slices
from hdrgroup.grouping.device import Device
from hdrgroup.grouping.embed import SCALE, Embeddings
from hdrgroup.grouping.progress import Watcher
from hdrgroup.grouping.settings import NeighbourSettings

BLOCK = 128  # photos searched at a time
FOLD = 16  # photos that share one entry in the first pass of `_best`


@dataclass(frozen=True)
class Shortlist:
    """Pairs of photos worth a look, each once, the most similar first."""

    pairs: Indices  # (m, 2) places among the embeddings, the lower first
    similarities: Floats  # (m,) cosines


def find_neighbours(
    embeddings: Embeddings, settings: NeighbourSettings, device: Device, watcher: Watcher
) -> Shortlist:
    count = len(embeddings)
    keep = min(settings.count + 1, count)  # a photo finds itself too
    gallery = mx.array(padded(embeddings, count + -count % FOLD))
    mx.eval(gallery)

    def search(block: slice) -> tuple[Indices, Floats]:
        scores = mx.array(padded(embeddings[block], BLOCK)) @ gallery.T
        return _best(scores, keep, block.stop - block.start)

    found = np.zeros((count, keep), np.int64)
    products = np.zeros((count, keep), np.float32)
    blocks = slices(count, BLOCK)
    watcher.begin("neighbours", count)
    for block, best in zip(blocks, device.map(search, blocks), strict=True):
        found[block], products[block] = best
        watcher.advance(block.stop - block.start)
    shortlist = _each_pair_once(found, products / SCALE**2)
    watcher.end()
    return shortlist


def _best(scores: mx.array, keep: int, rows: int) -> tuple[Indices, Floats]:
    """The columns and values of the `keep` highest scores in each of the first `rows` rows.

    Selecting from a whole row costs more than the matrix product. The highest scores lie in the
    folds with the highest maxima, so only those folds are opened.
    """
    folded = scores.reshape(BLOCK, FOLD, -1)
    maxima = np.asarray(folded.max(1))[:rows]
    folds = maxima.shape[1]
    opened = np.argpartition(-maxima, min(keep, folds) - 1)[:, :keep]
    columns = (opened[:, :, None] + folds * np.arange(FOLD)).reshape(rows, -1)
    values = np.take_along_axis(np.asarray(scores)[:rows], columns, 1)
    top = np.argpartition(-values, keep - 1)[:, :keep]
    return np.take_along_axis(columns, top, 1), np.take_along_axis(values, top, 1)


def _each_pair_once(found: Indices, similarities: Floats) -> Shortlist:
    count, keep = found.shape
    seeker, other = np.repeat(np.arange(count), keep), found.ravel()
    real = (other != seeker) & (other < count)
    pairs = np.sort(np.column_stack([seeker, other])[real], axis=1)
    _, first = np.unique(pairs[:, 0] * count + pairs[:, 1], return_index=True)
    alike = similarities.ravel()[real][first]
    order = np.argsort(-alike, kind="stable")
    return Shortlist(pairs[first[order]], alike[order])
