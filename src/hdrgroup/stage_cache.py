"""Keeps the pipeline's work on disk, keyed by the photos, the settings and the code behind it."""

import ast
import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from hdrgroup import grouping
from hdrgroup.errors import HdrGroupError
from hdrgroup.executors import INLINE, Executor
from hdrgroup.grouping import Settings, Watcher
from hdrgroup.grouping.arrays import Indices, slices
from hdrgroup.grouping.device import Device
from hdrgroup.grouping.embed import BATCH, Embedder
from hdrgroup.grouping.models import load_models
from hdrgroup.grouping.neighbours import Shortlist
from hdrgroup.grouping.pairs import PairTable
from hdrgroup.grouping.photos import Photos, load_photos
from hdrgroup.grouping.settings import NeighbourSettings

# The modules that each stage adds to those of the stages before it.
SOURCES = {
    "photos": ("arrays", "read", "tones", "photos"),
    "embeddings": ("planes", "edges", "network", "embed"),
    "neighbours": ("neighbours",),
    "pairs": ("tiles", "align", "changes", "statistics", "pairs"),
}
_ENTRY = re.compile(rf"({'|'.join(SOURCES)}|training|\.part)-[0-9a-f]+")
_READ = [field.name for field in fields(Photos) if field.name not in ("embeddings", "unreadable")]

Arrays = dict[str, np.ndarray[Any, Any]]


def default_folder() -> Path:
    return Path(os.environ.get("HDRGROUP_CACHE") or Path.home() / ".cache/hdrgroup")


@dataclass(frozen=True)
class StageCache:
    """A folder of entries, each a folder of arrays that appears whole or not at all."""

    folder: Path
    executor: Executor = INLINE  # reads the photos that no entry has

    @contextmanager
    def table(
        self,
        paths: Sequence[Path],
        settings: Settings,
        device: Device,
        watcher: Watcher,
        embedder: Embedder | None = None,
    ) -> Iterator[PairTable]:
        """The photos, mapped from disk, with every pair measured so far. New pairs are kept."""
        cap = _cap_bytes()
        embedder = embedder or Embedder(settings.embedding, load_models(settings.weights).embedding)
        read_key = _key("photos", *map(content_hash, paths))
        weights = [
            layer.tobytes() for layer in embedder.layers if embedder.settings.kind != "edges"
        ]
        embed_key = _key("embeddings", read_key, embedder.settings, weights, device.kind)
        pairs_key = _key("pairs", read_key, settings.pairs)

        if not (stored := self.load(read_key)):
            photos = load_photos(paths, embedder, device, watcher, self.executor.reader(paths))
            stored = {name: getattr(photos, name) for name in _READ}
            stored["unreadable"] = np.array(json.dumps(list(photos.unreadable.items())))
            self.save(embed_key, {"embeddings": photos.embeddings})
            self.save(read_key, stored)
            stored = self.load(read_key) or stored
        unreadable = dict(json.loads(stored.pop("unreadable").item()))
        photos = Photos(**stored, embeddings=np.zeros((0, 0), np.int8), unreadable=unreadable)
        if not (stored := self.load(embed_key)):
            batches = device.map(
                lambda rows: photos.embed(rows, embedder), slices(len(paths), BATCH)
            )
            self.save(embed_key, stored := {"embeddings": np.concatenate(list(batches))})

        table = _CachedTable(
            replace(photos, embeddings=stored["embeddings"]), settings.pairs, device
        )
        table.cache, table.key = self, embed_key
        if stored := self.load(pairs_key):
            table.keys, table.rows = stored["table"]["key"].copy(), stored["table"]["row"].copy()
        known = len(table.keys)
        yield table
        if len(table.keys) > known:
            # One array, so that a reader never sees the keys of one writer and the rows of another.
            both = np.zeros(len(table.keys), [("key", "i8"), ("row", table.rows.dtype)])
            both["key"], both["row"] = table.keys, table.rows
            shutil.rmtree(self.folder / pairs_key, ignore_errors=True)
            self.save(pairs_key, {"table": both})
        self.trim(cap)

    def load(self, key: str) -> Arrays:
        """An entry's arrays, or none. They stay readable even if the entry is then removed."""
        try:
            os.utime(self.folder / key)
            files = sorted((self.folder / key).iterdir())
            return {file.stem: np.asarray(np.load(file, mmap_mode="r")) for file in files}
        except FileNotFoundError:
            return {}

    def save(self, key: str, arrays: Arrays) -> None:
        scratch = self.folder / f".part-{uuid.uuid4().hex}"
        scratch.mkdir(parents=True)
        for name, array in arrays.items():
            np.save(scratch / f"{name}.npy", array)
        with suppress(OSError):  # another process has just stored the same
            scratch.rename(self.folder / key)
        shutil.rmtree(scratch, ignore_errors=True)

    def trim(self, cap: float) -> None:
        """Remove the entries used longest ago, until the rest fit in `cap` bytes."""
        entries = []
        for entry in self.folder.iterdir():
            if _ENTRY.fullmatch(entry.name):
                with suppress(FileNotFoundError):
                    size = sum(file.stat().st_size for file in entry.iterdir())
                    entries.append((entry.stat().st_mtime, size, entry))
        for _, size, entry in sorted(entries, reverse=True):
            if (cap := cap - size) < 0:
                with suppress(FileNotFoundError):  # renamed first, so that none is read half gone
                    shutil.rmtree(entry.rename(self.folder / f".part-{uuid.uuid4().hex}"), True)


class _CachedTable(PairTable):
    """Also keeps the shortlist of the whole set, which every trial of a sweep asks for."""

    cache: StageCache
    key: str

    def shortlist(
        self, frames: Indices, settings: NeighbourSettings, watcher: Watcher
    ) -> Shortlist:
        if len(frames) < 0.9 * len(self.photos.digests):
            return super().shortlist(frames, settings, watcher)
        key = _key("neighbours", self.key, hashlib.sha1(frames.tobytes()).digest(), settings)
        if not (stored := self.cache.load(key)):
            self.cache.save(key, stored := vars(super().shortlist(frames, settings, watcher)))
        return Shortlist(**stored)


def content_hash(path: Path) -> str:
    status = path.stat()
    return _content_hash(path, status.st_size, status.st_ctime_ns)


@cache
def _content_hash(path: Path, *version: int) -> str:
    return hashlib.sha1(path.read_bytes()).hexdigest()


def fingerprint(sources: Iterable[Path], *inputs: object) -> str:
    """A hash of some Python files, less their comments and layout, and of the inputs' reprs."""
    code = [_syntax(path.read_bytes()) for path in sources]
    return hashlib.sha256(repr([*code, *inputs]).encode()).hexdigest()[:24]


@cache
def _syntax(source: bytes) -> str:
    return ast.dump(ast.parse(source))


def _key(stage: str, *inputs: object) -> str:
    return f"{stage}-{fingerprint([], _CODE[stage], *inputs)}"


def _cap_bytes() -> float:
    text = os.environ.get("HDRGROUP_CACHE_GB") or "20"
    if not re.fullmatch(r"\d*\.?\d+", text):
        raise HdrGroupError(
            f"HDRGROUP_CACHE_GB is {text!r}: give a number of gigabytes, such as 20"
        )
    return float(text) * 1e9


# Taken at import, so that a stage edited during a run is not credited with that run's results.
_CODE = {
    stage: fingerprint(Path(grouping.__file__).with_name(f"{name}.py") for name in names)
    for stage, names in SOURCES.items()
}
