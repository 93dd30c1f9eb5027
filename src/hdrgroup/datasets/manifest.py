"""A labelled data set: a folder with `images/` and `public_manifest.csv`."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from hdrgroup.datasets.folders import list_files
from hdrgroup.datasets.tables import Row, read_table
from hdrgroup.errors import HdrGroupError

MANIFEST = "public_manifest.csv"
IMAGES = "images"


@dataclass(frozen=True)
class Dataset:
    """Every field but `folder` has one entry for each image, in the manifest's order."""

    folder: Path
    filenames: tuple[str, ...]
    paths: tuple[Path, ...]
    group: tuple[str, ...]
    place: tuple[str, ...]  # the scene; the group, where the manifest names none
    case: tuple[str, ...]  # the kind of group; "", where the manifest names none

    def __len__(self) -> int:
        return len(self.paths)


def load_dataset(folder: Path) -> Dataset:
    """Read a data set's labels, and check that each of its images is there."""
    manifest = folder / MANIFEST
    if not manifest.is_file():
        raise HdrGroupError(f"{folder} is not a data set: it needs {IMAGES}/ and {MANIFEST}")
    rows = _read_rows(manifest)
    on_disk = {_as_typed(path.name): path for path in list_files(folder / IMAGES)}
    if missing := [name for name in rows if _as_typed(name) not in on_disk]:
        others = f" (nor are {len(missing) - 1} more)" if missing[1:] else ""
        raise HdrGroupError(
            f"{manifest}, line {rows[missing[0]].line}: {missing[0]} is not in "
            f"{folder / IMAGES}{others}; add the image or delete its row"
        )
    paths = tuple(on_disk[_as_typed(name)] for name in rows)
    cells = [row.cells for row in rows.values()]
    return Dataset(
        folder=folder,
        filenames=tuple(path.name for path in paths),
        paths=paths,
        group=tuple(row["group_id"] for row in cells),
        place=tuple(row["place"] or row["group_id"] for row in cells),
        case=tuple(row["case"] for row in cells),
    )


def read_labels(manifest: Path) -> dict[str, str]:
    """Each file name's group, with no need of the images."""
    return {name: row.cells["group_id"] for name, row in _read_rows(manifest).items()}


def _as_typed(name: str) -> str:
    """Cells lose the spaces around them, and macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name.strip())


def _read_rows(manifest: Path) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for row in read_table(manifest, ["group_id", "filename"], ["place", "case"]):
        name = row.cells["filename"]
        first = rows.setdefault(name, row)
        if first.cells["group_id"] != row.cells["group_id"]:
            raise HdrGroupError(
                f"{manifest}, lines {first.line} and {row.line}: {name} is in two groups, "
                f"{first.cells['group_id']} and {row.cells['group_id']}; keep one"
            )
    if not rows:
        raise HdrGroupError(f"{manifest} has no rows: it needs one for each image")
    return rows
