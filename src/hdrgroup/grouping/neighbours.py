"""Shortlists, for each photo, the few others whose embeddings are nearest.

The search is exact. With NumPy arrays, each tile of the symmetric matrix of products is computed
once, and serves the photos of its rows and those of its columns. With MLX arrays, whole rows are
computed, and only their top few leave the device.
"""

from dataclasses import dataclass
from itertools import combinations

import mlx.core as mx
import numpy as np

from hdrgroup.grouping.arrays import Floats, Indices, padded, ranks_within, slices
from hdrgroup.grouping.device import Device
from hdrgroup.grouping.embed import SCALE, Embeddings
from hdrgroup.grouping.options import require
from hdrgroup.grouping.progress import Watcher
from hdrgroup.grouping.waiting import fetch

TILE = 1024  # photos along a side
SEGMENT = 128  # photos; the top k of a row lie in the k segments with the highest maxima

Found = tuple[Indices, Indices, Floats]  # for which photo, which other, at what product


@dataclass(frozen=True)
class NeighbourSettings:
    count: int = 16
    faint_count: int = 48
    faint_exposure: float = 3.5

    def __post_init__(self) -> None:
        require(1 <= self.count <= 64, "neighbours.count must be from 1 to 64")
        require(1 <= self.faint_count <= 64, "neighbours.faint_count must be from 1 to 64")


@dataclass(frozen=True)
class Shortlist:
    """Pairs of photos worth a look, each once, the most similar first."""

    pairs: Indices  # (m, 2) places among the embeddings, the lower first
    similarities: Floats  # (m,) cosines


class _Nearest:
    """Each photo's nearest so far, in falling order. Of equals, the earlier one stays."""

    def __init__(self, lengths: Indices) -> None:
        self.others = np.zeros((len(lengths), lengths.max(initial=0)), np.int64)
        self.products = np.full(self.others.shape, -np.inf, np.float32)
        self._lasts = np.arange(len(lengths)) * self.others.shape[1] + lengths - 1

    def bars(self, photos: slice | Indices) -> Floats:
        """What a product must beat. A thread that reads an outdated bar only finds too many."""
        return np.asarray(self.products.take(self._lasts[photos]))

    def take(self, queries: Indices, others: Indices, products: Floats) -> None:
        better = products > self.bars(queries)
        queries, others, products = queries[better], others[better], products[better]
        keep = self.others.shape[1]
        photos, rows = np.unique(queries, return_inverse=True)
        ranks = ranks_within(queries)
        room = (0, 0), (0, ranks.max(initial=0) + 1)
        all_others = np.pad(self.others[photos], room)
        all_products = np.pad(self.products[photos], room, constant_values=-np.inf)
        all_others[rows, keep + ranks], all_products[rows, keep + ranks] = others, products
        best = np.argsort(-all_products, kind="stable")[:, :keep]
        self.others[photos] = np.take_along_axis(all_others, best, 1)
        self.products[photos] = np.take_along_axis(all_products, best, 1)


def find_neighbours(
    embeddings: Embeddings,
    settings: NeighbourSettings,
    device: Device,
    watcher: Watcher,
    exposures: Floats | None = None,
) -> Shortlist:
    """The embedding of a nearly black or white photo is a poor guide, so its list is longer."""
    lengths = np.full(len(embeddings), settings.count)
    if exposures is not None:
        faint = np.abs(exposures) > settings.faint_exposure
        lengths[faint] = max(settings.count, settings.faint_count)
    lengths = np.minimum(lengths + 1, len(embeddings))  # a photo finds itself too
    search = _search_by_rows if device.arrays == "mlx" and len(lengths) else _search_by_tiles
    others, products = search(embeddings, lengths, device, watcher)
    shortlist = _each_pair_once(others, products / SCALE**2, lengths)
    watcher.end()
    return shortlist


def _search_by_rows(
    embeddings: Embeddings, lengths: Indices, device: Device, watcher: Watcher
) -> tuple[Indices, Floats]:
    count, keep = len(embeddings), int(lengths.max())
    size = -(-count // SEGMENT) * SEGMENT
    gallery = mx.array(padded(embeddings, size))
    absent = mx.array(np.where(np.arange(size) < count, 0, -np.inf).astype(np.float32))

    def top(rows: slice) -> list[Floats]:
        queries = mx.array(padded(embeddings[rows], min(TILE, count)))
        products = (queries @ gallery.T + absent).reshape(len(queries), -1, SEGMENT)
        segments = mx.sort(mx.argsort(-products.max(2))[:, :keep])[..., None]
        products = mx.take_along_axis(products, segments, 1).flatten(1)
        others = (segments * SEGMENT + mx.arange(SEGMENT)).flatten(1)
        best = mx.argsort(-products)[:, :keep]
        watcher.advance(1)
        return fetch([mx.take_along_axis(each, best, 1) for each in (others, products)])

    blocks = slices(count, TILE)
    watcher.begin("neighbours", len(blocks))
    others, products = (np.vstack(each)[:count] for each in zip(*map(top, blocks), strict=True))
    return others.astype(np.int64), products


def _search_by_tiles(
    embeddings: Embeddings, lengths: Indices, device: Device, watcher: Watcher
) -> tuple[Indices, Floats]:
    count, keep = len(embeddings), int(lengths.max(initial=0))
    nearest = _Nearest(lengths)
    blocks = slices(count, TILE)
    gallery = {each.start: mx.array(padded(embeddings[each], min(TILE, count))) for each in blocks}

    def tile(down: slice, across: slice) -> Floats:
        products = np.asarray(gallery[down.start] @ gallery[across.start].T)
        return products[: down.stop - down.start, : across.stop - across.start]

    def within(block: slice) -> Found:
        products = tile(block, block)
        best = np.argpartition(-products, min(keep, len(products)) - 1)[:, :keep]
        rows, columns = np.arange(len(best)).repeat(best.shape[1]), best.ravel()
        return block.start + rows, block.start + columns, products[rows, columns]

    def between(sides: tuple[slice, slice]) -> Found:
        down, across = sides
        products = tile(down, across)
        wanted = (products > nearest.bars(down)[:, None]) | (products > nearest.bars(across))
        rows, columns = np.divmod(np.flatnonzero(wanted), products.shape[1])
        ends = np.array([down.start + rows, across.start + columns])
        return ends.ravel(), ends[::-1].ravel(), np.tile(products[rows, columns], 2)

    crossings = list(combinations(blocks, 2))
    watcher.begin("neighbours", len(blocks) + len(crossings))
    for found in device.map(within, blocks):  # first, so that every photo has a bar
        nearest.take(*found)
        watcher.advance(1)
    for found in device.map(between, crossings):
        nearest.take(*found)
        watcher.advance(1)
    return nearest.others, nearest.products


def _each_pair_once(found: Indices, similarities: Floats, lengths: Indices) -> Shortlist:
    count, keep = found.shape
    query, other = np.repeat(np.arange(count), keep), found.ravel()
    real = (other != query) & (np.arange(keep) < lengths[:, None]).ravel()
    pairs = np.sort(np.column_stack([query, other])[real], axis=1)
    _, first = np.unique(pairs[:, 0] * count + pairs[:, 1], return_index=True)
    alike = similarities.ravel()[real][first]
    order = np.argsort(-alike, kind="stable")
    return Shortlist(pairs[first[order]], alike[order])
