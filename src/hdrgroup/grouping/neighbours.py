"""Shortlists, for each photo, the few others whose embeddings are nearest.

The search is exact. With NumPy arrays, each tile of the symmetric matrix of products is computed
once, and serves the photos of its rows and those of its columns. With MLX arrays, whole rows are
computed, and only their top few leave the device. Of equal products, the earlier photo's wins.
"""

from dataclasses import dataclass

import mlx.core as mx
import numpy as np

from hdrgroup.grouping.arrays import Floats, Indices, padded, ranks_within, slices
from hdrgroup.grouping.device import Device
from hdrgroup.grouping.embed import SCALE, Embeddings
from hdrgroup.grouping.options import require
from hdrgroup.grouping.progress import Watcher
from hdrgroup.grouping.waiting import fetch

TILE = 1024  # photos along a side
LONGEST = 64  # list
PRODUCTS = 2**26  # held at once, in a search by rows
SEGMENT = 32  # photos; the top k of a row lie in the k segments with the highest maxima

Found = tuple[Indices, Indices, Floats]  # for which photo, which other, at what product


@dataclass(frozen=True)
class NeighbourSettings:
    count: int = 16
    faint_count: int = 48
    faint_exposure: float = 3.5

    def __post_init__(self) -> None:
        for name in ("count", "faint_count"):
            within = 1 <= getattr(self, name) <= LONGEST
            require(within, f"neighbours.{name} must be from 1 to {LONGEST}")

    def lengths(self, exposures: Floats) -> Indices:
        """The embedding of a nearly black or white photo is a poor guide, so its list is longer."""
        faint = np.abs(exposures) > self.faint_exposure
        lengths = np.where(faint, max(self.count, self.faint_count), self.count)
        return np.asarray(np.minimum(lengths + 1, len(exposures)))  # a photo finds itself too


@dataclass(frozen=True)
class Nearest:
    """Each photo's nearest, in falling order. Past a photo's own length, a row means nothing."""

    others: Indices  # (n, longest)
    products: Floats  # (n, longest) of the embeddings


@dataclass(frozen=True)
class Shortlist:
    """Pairs of photos worth a look, each once, the most similar first."""

    pairs: Indices  # (m, 2) places among the embeddings, the lower first
    similarities: Floats  # (m,) cosines


class _SoFar:
    """Each photo's nearest so far, in falling order. Of equals, the earlier one stays."""

    def __init__(self, lengths: Indices) -> None:
        self.others = np.zeros((len(lengths), lengths.max(initial=0)), np.int64)
        self.products = np.full(self.others.shape, -np.inf, np.float32)
        self.floors = np.full(len(lengths), -np.inf, np.float32)  # below all that will stay
        self._lasts = np.arange(len(lengths)) * self.others.shape[1] + lengths - 1

    def bars(self, photos: slice | Indices) -> Floats:
        """What a product must beat. A thread that reads an outdated bar only finds too many."""
        return np.asarray(np.maximum(self.products.take(self._lasts[photos]), self.floors[photos]))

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
    lengths = settings.lengths(np.zeros(len(embeddings)) if exposures is None else exposures)
    return each_pair_once(find_nearest(embeddings, lengths, device, watcher), lengths)


def find_nearest(
    embeddings: Embeddings, lengths: Indices, device: Device, watcher: Watcher
) -> Nearest:
    if device.arrays == "mlx" and len(lengths):
        return _search_by_rows(embeddings, embeddings, int(lengths.max()), watcher)
    return _search_by_tiles(embeddings, lengths, device, watcher)


def nearest_among(
    deeper: Nearest, places: Indices, embeddings: Embeddings, lengths: Indices, device: Device
) -> Nearest:
    """What `find_nearest` gives for a part of the photos, from longer lists made for all of them.

    `places` are the part's, in rising order. Only a photo whose list runs out is searched for.
    """
    new_places = np.full(len(deeper.others), -1)
    new_places[places] = np.arange(len(places))
    others = new_places[deeper.others[places]]
    short = np.flatnonzero((others >= 0).sum(1) < lengths)
    if len(short) > len(places) / 3:
        return find_nearest(embeddings, lengths, device, Watcher())
    keep = int(lengths.max(initial=0))
    first = np.argsort(others < 0, kind="stable")[:, :keep]
    first += np.arange(len(places))[:, None] * others.shape[1]
    found = Nearest(others.take(first), deeper.products[places].take(first))
    if len(short):
        again = _search_by_rows(embeddings[short], embeddings, keep, Watcher())
        found.others[short], found.products[short] = again.others, again.products
    return found


def each_pair_once(nearest: Nearest, lengths: Indices) -> Shortlist:
    count, keep = nearest.others.shape
    listed = np.arange(keep) < lengths[:, None]
    query, other = np.repeat(np.arange(count), lengths), nearest.others[listed]
    # One whole number holds a pair and its product, so a single sort does it all.
    low, high = np.minimum(query, other), np.maximum(query, other)
    keys = (-nearest.products[listed].astype(np.int64) * count + low) * count + high
    keys = np.sort(keys[low != high])
    products, pairs = np.divmod(keys[np.diff(keys, prepend=keys[:1] - 1) > 0], count * count)
    alike = (-products).astype(np.float32) / SCALE**2
    return Shortlist(np.column_stack(np.divmod(pairs, count)), alike)


def _search_by_rows(
    queries: Embeddings, embeddings: Embeddings, keep: int, watcher: Watcher
) -> Nearest:
    size = -(-len(embeddings) // SEGMENT) * SEGMENT
    gallery = mx.array(padded(embeddings, size))
    absent = mx.array(np.where(np.arange(size) < len(embeddings), 0, -np.inf).astype(np.float32))
    at_once = min(TILE, len(queries), PRODUCTS // size + 1)

    def top(rows: slice) -> list[Floats]:
        asking = mx.array(padded(queries[rows], at_once))
        products = mx.addmm(absent, asking, gallery.T).reshape(at_once, -1, SEGMENT)
        segments = mx.sort(mx.argsort(-products.max(2))[:, :keep])[..., None]
        products = mx.take_along_axis(products, segments, 1).flatten(1)
        others = (segments * SEGMENT + mx.arange(SEGMENT)).flatten(1)
        best = mx.argsort(-products)[:, :keep]
        watcher.advance(1)
        return fetch([mx.take_along_axis(each, best, 1) for each in (others, products)])

    blocks = slices(len(queries), at_once)
    with watcher.stage("neighbours", len(blocks)):
        others, products = map(np.vstack, zip(*map(top, blocks), strict=True))
    return Nearest(others[: len(queries)].astype(np.int64), products[: len(queries)])


def _search_by_tiles(
    embeddings: Embeddings, lengths: Indices, device: Device, watcher: Watcher
) -> Nearest:
    count, nearest = len(embeddings), _SoFar(lengths)
    blocks = slices(count, TILE)
    gallery = {each.start: mx.array(padded(embeddings[each], min(TILE, count))) for each in blocks}

    def tile(down: slice, across: slice) -> Floats:
        products = np.asarray(gallery[down.start] @ gallery[across.start].T)
        return products[: down.stop - down.start, : across.stop - across.start]

    def set_floors(block: slice) -> None:
        """From the first block. Products are whole numbers, so one that ties is above it."""
        products, own = np.sort(tile(block, blocks[0])), lengths[block]
        floors = products[np.arange(len(own)), -own.clip(max=products.shape[1])] - 0.5
        nearest.floors[block] = np.where(own <= products.shape[1], floors, -np.inf)

    def search(sides: tuple[slice, slice]) -> Found:
        down, across = sides
        products = tile(down, across)
        wanted = products > nearest.bars(down)[:, None]
        if down != across:
            wanted |= products > nearest.bars(across)
        rows, columns = np.divmod(np.flatnonzero(wanted), products.shape[1])
        ends, found = np.array([down.start + rows, across.start + columns]), products[rows, columns]
        if down == across:
            return ends[0], ends[1], found
        return ends.ravel(), ends[::-1].ravel(), np.tile(found, 2)

    list(device.map(set_floors, blocks))
    with watcher.stage("neighbours", len(blocks) * (len(blocks) + 1) // 2):
        for last, across in enumerate(blocks):  # so each photo meets the others in their order
            for found in device.map(search, [(down, across) for down in blocks[: last + 1]]):
                nearest.take(*found)
                watcher.advance(1)
    return Nearest(nearest.others, nearest.products)
