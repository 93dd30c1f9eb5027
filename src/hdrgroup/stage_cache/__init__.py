"""Keeps the pipeline's work on disk, keyed by the photos, the settings and the code behind it."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from hdrgroup.executors import INLINE, Executor
from hdrgroup.fingerprints import content_hash, digest
from hdrgroup.grouping import Settings, Watcher
from hdrgroup.grouping.arrays import Floats, Indices
from hdrgroup.grouping.embed import Network, embed_photos
from hdrgroup.grouping.neighbours import NeighbourSettings, Shortlist
from hdrgroup.grouping.pairs.table import PairTable
from hdrgroup.grouping.photos import Photos
from hdrgroup.grouping.pipeline import Features
from hdrgroup.stage_cache.keys import Key
from hdrgroup.stage_cache.store import Arrays, Store, cap_bytes, default_folder

_READ = "thumbnails", "profiles", "exposures", "digests"


@dataclass(frozen=True)
class StageCache:
    folder: Path = field(default_factory=default_folder)
    executor: Executor = INLINE  # reads the photos that no entry has

    @contextmanager
    def features(
        self,
        paths: Sequence[Path],
        settings: Settings,
        layers: dict[str, Floats],
        watcher: Watcher | None = None,
    ) -> Iterator[Features]:
        """The photos, embedded with these layers, and every pair measured so far.

        Pairs that the block measures are kept too.
        """
        cap, watcher = cap_bytes(), watcher or Watcher()
        device, embedding = settings.select_device(), settings.embedding
        used = layers if isinstance(embedding, Network) else {}
        tensors = [(name, used[name].shape, used[name].tobytes()) for name in sorted(used)]
        where = device.kind if device.arrays == "mlx" else "numpy"  # each rounds in its own way
        read_key = Key.of("photos", [Photos.__module__], None, where, *map(content_hash, paths))
        embed_key = Key.of("embeddings", [], embedding, read_key.name, tensors, device.kind)
        pairs_key = Key.of("pairs", [PairTable.__module__], settings.pairs, read_key.name)

        def embed(photos: Photos, read: bool = False) -> Arrays:
            return {"embeddings": embed_photos(photos, embedding, layers, device, watcher, read)}

        embedded: Arrays = {}

        def read() -> Arrays:
            photos = Photos.unread(paths, self.executor.reader(paths))
            embedded.update(embed(photos, read=True))
            unreadable = np.array(json.dumps(list(photos.unreadable.items())))
            return {name: getattr(photos, name) for name in _READ} | {"unreadable": unreadable}

        stored = self.remembered(read_key, read)
        unreadable = dict(json.loads(stored["unreadable"].item()))
        photos = Photos(
            paths,
            stored["thumbnails"],
            stored["profiles"],
            stored["exposures"],
            stored["digests"],
            unreadable,
        )
        embeddings = self.remembered(embed_key, lambda: embedded or embed(photos))["embeddings"]

        pairs = PairTable(photos, settings.pairs, device)
        if stored := Store(self.folder).load(pairs_key.name):
            pairs.keys, pairs.rows = stored["table"]["key"].copy(), stored["table"]["row"].copy()
        known = len(pairs.keys)
        yield _CachedFeatures(photos, embeddings, pairs, device, self, embed_key.name)
        if len(pairs.keys) > known and pairs_key.holds:
            # One array, so that a reader never sees the keys of one writer and the rows of another.
            both = np.zeros(len(pairs.keys), [("key", "i8"), ("row", pairs.rows.dtype)])
            both["key"], both["row"] = pairs.keys, pairs.rows
            Store(self.folder).save(pairs_key.name, {"table": both})
        Store(self.folder).trim(cap)

    def remembered(self, key: Key, compute: Callable[[], Arrays]) -> Arrays:
        store = Store(self.folder)
        if stored := store.load(key.name):
            return stored
        computed = compute()
        if not key.holds:
            return computed
        store.save(key.name, computed)
        return store.load(key.name) or computed  # mapped from disk, which frees the memory


@dataclass(frozen=True)
class _CachedFeatures(Features):
    """Also keeps the shortlist of the whole set, which every trial of a sweep asks for."""

    cache: StageCache
    embed_key: str

    def shortlist(self, rows: Indices, settings: NeighbourSettings, watcher: Watcher) -> Shortlist:
        search = super().shortlist
        if len(rows) < 0.9 * len(self.photos):
            return search(rows, settings, watcher)
        key = Key.of("neighbours", [], settings, self.embed_key, digest(rows.tobytes()))
        return Shortlist(
            **self.cache.remembered(key, lambda: vars(search(rows, settings, watcher)))
        )
