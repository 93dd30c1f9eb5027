"""Keeps the pipeline's work on disk, keyed by the photos, the settings and the code behind it."""

import ast
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from hdrgroup import grouping
from hdrgroup.files import replacing
from hdrgroup.grouping import Settings, Watcher
from hdrgroup.grouping.device import Device
from hdrgroup.grouping.pairs import PairTable
from hdrgroup.grouping.photos import Photos, load_photos

SOURCES = {
    "photos": ("arrays", "read", "tones", "embed", "photos"),
    "pairs": ("tiles", "align", "statistics", "pairs"),
}
_ARRAYS = [field.name for field in fields(Photos) if field.name != "unreadable"]


def default_folder() -> Path:
    return Path(os.environ.get("HDRGROUP_CACHE") or Path.home() / ".cache/hdrgroup")


@dataclass(frozen=True)
class StageCache:
    folder: Path

    @contextmanager
    def table(
        self, paths: Sequence[Path], settings: Settings, device: Device, watcher: Watcher
    ) -> Iterator[PairTable]:
        """The photos, mapped from disk, with every pair measured so far. New pairs are kept."""
        key = _key("photos", *map(content_hash, paths), settings.embedding, device.kind)
        if not (self.folder / key).exists():
            _save(load_photos(paths, settings.embedding, device, watcher), self.folder / key)
        table = PairTable(_load(self.folder / key), settings.pairs, device)
        pairs = self.folder / f"{_key('pairs', key, settings.pairs)}.npz"
        if pairs.exists():
            with np.load(pairs) as stored:
                table.keys, table.rows = stored["keys"], stored["rows"]
        known = len(table.keys)
        yield table
        if len(table.keys) > known:
            with replacing(pairs) as scratch:
                np.savez(scratch, keys=table.keys, rows=table.rows)


def content_hash(path: Path) -> str:
    status = path.stat()
    return _content_hash(path, status.st_size, status.st_ctime_ns)


@cache
def _content_hash(path: Path, *version: int) -> str:
    return hashlib.sha1(path.read_bytes()).hexdigest()


def _key(stage: str, *inputs: object) -> str:
    sources = [Path(grouping.__file__).with_name(f"{name}.py") for name in SOURCES[stage]]
    return f"{stage}-{fingerprint(sources, *inputs)}"


def fingerprint(sources: Iterable[Path], *inputs: object) -> str:
    """A hash of some Python files, less their comments and layout, and of the inputs' reprs."""
    code = [ast.dump(ast.parse(path.read_bytes())) for path in sources]
    return hashlib.sha256(repr([*code, *inputs]).encode()).hexdigest()[:24]


def _save(photos: Photos, folder: Path) -> None:
    scratch = folder.with_name(f".{uuid.uuid4().hex}.part")
    scratch.mkdir(parents=True)
    for name in _ARRAYS:
        np.save(scratch / f"{name}.npy", getattr(photos, name))
    (scratch / "unreadable.json").write_text(json.dumps(list(photos.unreadable.items())))
    with suppress(OSError):  # another process has just stored the same
        scratch.rename(folder)
    shutil.rmtree(scratch, ignore_errors=True)


def _load(folder: Path) -> Photos:
    arrays = {name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS}
    return Photos(**arrays, unreadable=dict(json.loads((folder / "unreadable.json").read_text())))
