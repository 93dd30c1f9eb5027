"""The pipeline: read, embed, find neighbours, measure pairs, cluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hdrgroup.grouping.arrays import Indices
from hdrgroup.grouping.cluster import Clustering
from hdrgroup.grouping.cluster.graph import Advice, Graph
from hdrgroup.grouping.device import Device
from hdrgroup.grouping.embed import Embeddings, embed_photos
from hdrgroup.grouping.neighbours import NeighbourSettings, Shortlist, find_neighbours
from hdrgroup.grouping.pairs.table import PairTable
from hdrgroup.grouping.photos import Photos
from hdrgroup.grouping.photos.read import Read, read_view
from hdrgroup.grouping.process_pool import start_pool
from hdrgroup.grouping.progress import Watcher
from hdrgroup.grouping.settings import Settings
from hdrgroup.grouping.weights import Weights, load_weights

POOL_FROM = 2000  # photos; with fewer, starting the helper processes costs more than it saves


@dataclass(frozen=True)
class Features:
    """What is known of a list of photos before any is grouped. Subsets of them can share it."""

    photos: Photos
    embeddings: Embeddings
    pairs: PairTable
    device: Device

    def shortlist(self, rows: Indices, settings: NeighbourSettings, watcher: Watcher) -> Shortlist:
        """The pairs worth measuring among some rows of the photos, as places among those rows."""
        exposures = self.photos.exposures[rows]
        return find_neighbours(self.embeddings[rows], settings, self.device, watcher, exposures)


@dataclass(frozen=True)
class Grouping:
    groups: list[list[int]]  # rows of the photos, each exactly once, from dark to bright
    confidence: list[float]  # for each group, the probability that it is exactly right
    unreadable: dict[int, str]  # row: why. Each is alone in a group, with no confidence
    graph: Graph  # what the clusterer was given, with the pairs that it measured
    clustering: Clustering  # what it answered


def group_photos(
    paths: Sequence[Path],
    settings: Settings,
    watcher: Watcher | None = None,
    read: Read = read_view,
    advice: Advice | None = None,
) -> Grouping:
    """Group photos by composition, from their pixels alone unless there is `advice`."""
    device, watcher = settings.select_device(), watcher or Watcher()
    weights, photos = load_weights(settings.weights), Photos.unread(paths, read)
    worthwhile = device.arrays == "numpy" and device.workers > 1 and len(paths) >= POOL_FROM
    with start_pool(device.workers if worthwhile else 0) as pool:
        embeddings = embed_photos(  # which reads them as it goes
            photos, settings.embedding, weights.embedding, device, watcher, read=True
        )
        pairs = PairTable(photos, settings.pairs, device, pool)  # measured as the clusterer asks
        features = Features(photos, embeddings, pairs, device)
        return group_rows(features, np.arange(len(paths)), weights, settings, watcher, advice)


def group_rows(
    features: Features,
    rows: Indices,
    weights: Weights,
    settings: Settings,
    watcher: Watcher | None = None,
    advice: Advice | None = None,
) -> Grouping:
    """Group some of the photos, exactly as if there were no others."""
    photos, watcher = features.photos, watcher or Watcher()
    readable = ~np.isin(rows, list(photos.unreadable))
    frames, places = photos.distinct(rows[readable])
    shortlist = features.shortlist(frames, settings.neighbours, watcher)

    watcher.begin("pairs and clusters", len(frames))
    graph = Graph(frames, shortlist, features.pairs, weights, watcher, advice)
    clustering = settings.cluster.cluster(graph)
    watcher.end()

    members: dict[int, list[int]] = {}
    rising = np.lexsort((places, graph.exposures[places], clustering.labels[places]))
    labels = clustering.labels[places[rising]]
    for row, label in zip(rows[readable][rising].tolist(), labels.tolist(), strict=True):
        members.setdefault(label, []).append(row)
    odds = clustering.confidence[np.unique(clustering.labels, return_index=True)[1]]
    unreadable = {row: photos.unreadable[row] for row in rows[~readable].tolist()}
    return Grouping(
        groups=[*members.values(), *([row] for row in unreadable)],
        confidence=[*np.exp(-np.logaddexp(0, -odds)).tolist(), *[0.0] * len(unreadable)],
        unreadable=unreadable,
        graph=graph,
        clustering=clustering,
    )
