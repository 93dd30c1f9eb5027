"""The kinds of file that cameras write, and the extras that some of them need."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path

from hdrgroup.datasets.folders import PHOTO_SUFFIXES

RAW = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".erf", ".iiq", ".mos", ".mrw"),
    *(".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srw"),
)
HEIC = (".heic", ".heif", ".hif")
SUFFIXES = (*PHOTO_SUFFIXES, ".webp", *HEIC, *RAW)  # of a pair, the earlier is cheaper to read
EXTRAS = {"raw": ("rawpy", RAW), "heic": ("pillow_heif", HEIC)}

log = logging.getLogger(__name__)


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def is_raw(path: Path) -> bool:
    return path.suffix.lower() in RAW


def pair_up(paths: Sequence[Path]) -> list[tuple[Path, ...]]:
    """Put each RAW file behind its namesake in the same folder. Other files stand alone."""
    partners: dict[tuple[Path, str], list[Path]] = {}
    frames = {path: [path] for path in paths}
    for path in sorted(filter(is_photo, paths), key=lambda p: SUFFIXES.index(p.suffix.lower())):
        partner = partners.setdefault((path.parent, path.stem.casefold()), frames[path])
        if is_raw(path) and partner[0] != path:
            partner += frames.pop(path)
    return [tuple(files) for files in frames.values()]


def missing_extra(path: Path) -> str | None:
    """The extra that this file needs, unless it is installed."""
    for extra, (module, suffixes) in EXTRAS.items():
        if path.suffix.lower() in suffixes and not find_spec(module):
            return extra
    return None


def warn_of_missing_extras(paths: Iterable[Path]) -> None:
    for extra, count in Counter(filter(None, map(missing_extra, paths))).items():
        log.warning(
            "%s cannot be read without the %s extra: in hdrgroup's folder, run "
            ".venv/bin/pip install -e '.[%s]'",
            f"{count:,} {extra.upper()} file{'s' * (count > 1)}",
            extra,
            extra,
        )
