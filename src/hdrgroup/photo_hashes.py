"""Hashes of photos' bytes, kept on disk so that each command need not read every photo again.

An agent may write the cache, so whatever guards against one uses `fingerprints.content_hash`.
"""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from hdrgroup.store import Entry, default_folder

AT_ONCE = 1024  # photos between two writes
SETTLED = 3  # seconds; a file may change again within one tick of a coarse clock, which FAT has


def photo_hashes(paths: Iterable[str | Path], cache: Path | None = None) -> Iterator[str]:
    """What `content_hash` gives for each file."""
    left = iter(paths)
    with closing(Entry((cache or default_folder()) / "hashes-1")) as entry:
        while some := list(islice(left, AT_ONCE)):
            versions = list(map(_version, some))
            kept, new = entry.get([each for each in versions if each is not None]), {}
            hashes = []
            for path, version in zip(some, versions, strict=True):
                hashes.append((version is not None and kept.get(version)) or _read(path))
                if version is not None and version not in kept:
                    new[version] = hashes[-1]
            if new:
                entry.put(new)
            yield from (each.hex() for each in hashes)


def _version(path: str | Path) -> int | None:
    """A number that changes with the file, or None if it changed just now."""
    with open(path, "rb", 0) as file:  # noqa: PTH123 (a script's record lists what it opens)
        status = os.fstat(file.fileno())
    if abs(time.time() - status.st_ctime) < SETTLED:
        return None
    name = os.path.basename(path)  # noqa: PTH119
    told = ascii((name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return int.from_bytes(hashlib.sha1(told.encode()).digest()[:8], signed=True)


def _read(path: str | Path) -> bytes:
    with open(path, "rb") as file:  # noqa: PTH123
        return hashlib.file_digest(file, "sha1").digest()
