"""A folder of entries, each a folder of arrays that is read whole and sound, or not at all."""

import json
import logging
import os
import re
import shutil
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from hdrgroup.errors import HdrGroupError
from hdrgroup.fingerprints import content_hash

Arrays = dict[str, np.ndarray[Any, Any]]

CHECKSUMS = "checksums.json"
_ENTRY = re.compile(r"(photos|embeddings|neighbours|pairs|training|\.part)-[0-9a-f]+")

log = logging.getLogger(__name__)


def default_folder() -> Path:
    return Path(os.environ.get("HDRGROUP_CACHE") or Path.home() / ".cache/hdrgroup")


def cap_bytes() -> float:
    text = os.environ.get("HDRGROUP_CACHE_GB") or "20"
    if not re.fullmatch(r"\d*\.?\d+", text):
        raise HdrGroupError(
            f"HDRGROUP_CACHE_GB is {text!r}: give a number of gigabytes, such as 20"
        )
    return float(text) * 1e9


@dataclass(frozen=True)
class Store:
    folder: Path

    def load(self, key: str) -> Arrays:
        """An entry's arrays, mapped from disk, or none. They outlive the entry's removal."""
        entry = self.folder / key
        if not os.path.isdir(entry):  # noqa: PTH112 (pathlib raises in a folder that is closed)
            return {}
        with suppress(OSError):  # a read-only cache still answers
            os.utime(entry)
        with suppress(OSError, ValueError, TypeError):
            checksums = dict(json.loads((entry / CHECKSUMS).read_bytes()))
            paths = {name: entry / f"{name}.npy" for name in checksums}
            if paths and all(content_hash(paths[name]) == checksums[name] for name in paths):
                return {name: np.asarray(np.load(paths[name], mmap_mode="r")) for name in paths}
        log.warning("%s is damaged, and is computed again", entry)
        return {}

    def save(self, key: str, arrays: Arrays) -> None:
        scratch = self._scratch()
        try:
            scratch.mkdir(parents=True)
            for name, array in arrays.items():
                np.save(scratch / f"{name}.npy", array)
            checksums = {name: content_hash(scratch / f"{name}.npy") for name in arrays}
            (scratch / CHECKSUMS).write_text(json.dumps(checksums))
        except OSError as error:
            _warn_of_unwritable(self.folder, error.strerror or "no room")
        else:
            self._remove(self.folder / key)
            with suppress(OSError):  # another process has just stored the same
                scratch.rename(self.folder / key)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def trim(self, cap: float) -> None:
        """Remove the entries used longest ago, until the rest fit in `cap` bytes."""
        entries = []
        with suppress(OSError):
            for entry in self.folder.iterdir():
                if _ENTRY.fullmatch(entry.name):
                    with suppress(OSError):
                        size = sum(file.stat().st_size for file in entry.iterdir())
                        entries.append((entry.stat().st_mtime, size, entry))
        for _, size, entry in sorted(entries, reverse=True):
            if (cap := cap - size) < 0:
                self._remove(entry)

    def _remove(self, entry: Path) -> None:
        with suppress(OSError):  # renamed first, so that none is read half gone
            shutil.rmtree(entry.rename(self._scratch()), ignore_errors=True)

    def _scratch(self) -> Path:
        return self.folder / f".part-{uuid.uuid4().hex}"


@cache  # so it is said once
def _warn_of_unwritable(folder: Path, why: str) -> None:
    log.warning(
        "cannot write the stage cache in %s (%s), so this work will be done again: "
        "set HDRGROUP_CACHE to another folder",
        folder,
        why,
    )
