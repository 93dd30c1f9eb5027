"""What a script really read, from the tracer's log, and whether any of that has changed since."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from importlib.util import source_from_cache
from pathlib import Path

from hdrgroup.datasets.folders import list_files
from hdrgroup.datasets.manifest import IMAGES, MANIFEST, label_files
from hdrgroup.errors import HdrGroupError
from hdrgroup.fingerprints import PACKAGE, content_hash, digest
from hdrgroup.objectives.tracer import LISTED, READ, WRITTEN
from hdrgroup.store import default_folder

LOG = "reads.jsonl"  # in a run's folder
EDITED = "edited while it ran"


def read_by(folder: Path, started_ns: int) -> dict[str, str]:
    """Fingerprints of the data sets that a run read, and of its inputs within the project."""
    lines = (folder / LOG).read_bytes().splitlines() if (folder / LOG).exists() else []
    paths: dict[str, set[Path]] = {READ: set(), WRITTEN: set(), LISTED: set()}
    made = set()
    for how, name in map(json.loads, lines):
        path = _source(Path(name)) if how == READ else Path(name)
        if how == WRITTEN and path not in paths[READ]:
            made.add(path)
        paths[how].add(path)

    # Code, libraries and the cache have fingerprints of their own, and its outputs are no input.
    homes = folder, PACKAGE, default_folder(), Path(sys.prefix), Path(sys.base_prefix)
    root = Path.cwd()
    others = [home.absolute() for home in homes if not root.is_relative_to(home.absolute())]
    read = {path for path in paths[READ] - made if not any(map(path.is_relative_to, others))}
    sets = {path.parent for path in read if path.name == MANIFEST and path.is_file()}
    listed = {path for path in paths[LISTED] if not any(map(path.is_relative_to, others))}
    listed = {path for path in listed if not (path / "__init__.py").exists()}  # as imports do
    covered = sets | {each / IMAGES for each in sets}
    loose = {path for path in read if path.is_file() and path.parent not in listed}
    loose = {path for path in loose if path.parent not in covered or path.parent in sets}
    loose -= {path for each in sets for path in label_files(each)}
    inputs = sets | {path for path in loose | (listed - covered) if _is_within(path, root)}
    return {
        os.path.relpath(path): _fingerprint(path, started_ns)
        for path in sorted(inputs)
        if path.exists()
    }


def changed(read: Mapping[str, str], root: Path = Path()) -> list[str]:
    """The paths that are no longer as they were."""
    return [name for name, then in read.items() if _fingerprint(root / name) != then]


def _fingerprint(path: Path, edited_from_ns: int | None = None) -> str:
    try:
        parts = sorted(_parts(path))
        files = [part for part in parts if part.is_file()]
        if edited_from_ns and any(file.stat().st_ctime_ns >= edited_from_ns for file in files):
            return EDITED
        return digest([os.path.relpath(part, path) for part in parts], *map(content_hash, files))
    except (HdrGroupError, OSError):  # gone, which is a change too
        return ""


def _parts(path: Path) -> Iterator[Path]:
    """A data set's labels and photos, what lies directly in another folder, or a file."""
    if (path / MANIFEST).is_file():
        yield from label_files(path)
        yield from list_files(path / IMAGES) if (path / IMAGES).is_dir() else ()
    elif path.is_file():
        yield path
    else:
        yield from (each for each in path.iterdir() if not each.name.startswith((".", "__pyc")))


def _source(path: Path) -> Path:
    """Python opens only a module's bytecode, if that is up to date."""
    if path.parent.name == "__pycache__" and path.suffix == ".pyc" and path.name.count(".") == 2:
        return Path(source_from_cache(path))
    return path


def _is_within(path: Path, root: Path) -> bool:
    """Hidden files are left out: they hold secrets, caches and git's own state."""
    parts = path.relative_to(root).parts if path.is_relative_to(root) else (".",)
    return not any(part.startswith(".") for part in parts)
