"""What `solution.py` does: one flat folder in, and `predictions.csv` out, from pixels alone."""

import logging
from collections.abc import Sequence
from pathlib import Path

from hdrgroup.api import choose_device, group_files
from hdrgroup.cli.progress import progress
from hdrgroup.config import load_settings
from hdrgroup.datasets.folders import list_photos
from hdrgroup.datasets.predictions import check_writable, write_predictions

log = logging.getLogger(__name__)


def group_folder(folder: Path, out: Path, overrides: Sequence[str]) -> None:
    paths = list_photos(folder)
    settings = load_settings(overrides)
    device = choose_device(settings)
    check_writable(out)
    print(device)
    if not paths:
        log.warning("%s has no JPEG, PNG or TIFF files (its subfolders are not searched)", folder)
    groups = group_files(paths, settings, progress()) if paths else []
    write_predictions(out, [names for names, _ in groups])
    print(f"wrote {out} (photos: {len(paths):,}, groups: {len(groups):,})")
