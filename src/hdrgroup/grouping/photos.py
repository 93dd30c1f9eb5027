"""Reads and embeds a list of files: all the work that is done once for each photo."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hdrgroup.grouping.arrays import Bytes, Floats, Indices, slices
from hdrgroup.grouping.device import Device
from hdrgroup.grouping.embed import BATCH, Embedder, Embeddings
from hdrgroup.grouping.progress import Watcher
from hdrgroup.grouping.read import HEIGHT, WIDTH, UnreadableError, read_thumbnail
from hdrgroup.grouping.tones import RANKS, tone_profile

Read = Callable[[Path], Bytes]  # a thumbnail, or UnreadableError


@dataclass(frozen=True)
class Photos:
    """One row for each file, in the order given. An unreadable file's row is blank."""

    thumbnails: Bytes  # (n, HEIGHT, WIDTH)
    digests: NDArray[np.uint64]  # (n,) a hash of the thumbnail
    profiles: Floats  # (n, len(RANKS)) the grey level at each rank
    exposures: Floats  # (n,) log odds of the mean grey level: about 0.6 for each stop
    embeddings: Embeddings  # (n, length)
    unreadable: dict[int, str]  # row: why

    def distinct(self, rows: Indices) -> tuple[Indices, Indices]:
        """One of `rows` for each distinct picture, and the place of each of `rows` among those.

        They come in order of content, so that no later tie is broken by name or by position.
        """
        _, first, places = np.unique(self.digests[rows], return_index=True, return_inverse=True)
        return rows[first], places

    def embed(self, batch: slice, embedder: Embedder) -> Embeddings:
        return embedder(self.thumbnails[batch], self.profiles[batch], self.exposures[batch])


def load_photos(
    paths: Sequence[Path],
    embedder: Embedder,
    device: Device,
    watcher: Watcher,
    read: Read = read_thumbnail,
) -> Photos:
    """Each thread embeds the batch that it has read, so reading overlaps MLX's work."""
    count = len(paths)
    photos = Photos(
        thumbnails=np.zeros((count, HEIGHT, WIDTH), np.uint8),
        digests=np.zeros(count, np.uint64),
        profiles=np.zeros((count, len(RANKS)), np.float32),
        exposures=np.zeros(count, np.float32),
        embeddings=np.zeros((count, 0), np.int8),
        unreadable={},
    )

    def load_batch(batch: slice) -> Embeddings:
        for row in range(batch.start, batch.stop):
            try:
                photos.thumbnails[row] = thumbnail = read(paths[row])
            except UnreadableError as error:
                photos.unreadable[row] = str(error)
                continue
            photos.digests[row] = int.from_bytes(hashlib.sha1(thumbnail.tobytes()).digest()[:8])
            photos.profiles[row], photos.exposures[row] = tone_profile(thumbnail)
        return photos.embed(batch, embedder)

    watcher.begin("read and embed", count)
    batches = []
    size = min(BATCH, max(-(-count // device.workers), 1))
    for embeddings in device.map(load_batch, slices(count, size)):
        batches.append(embeddings)
        watcher.advance(len(embeddings))
    watcher.end()
    return replace(photos, embeddings=np.concatenate(batches or [photos.embeddings]))
