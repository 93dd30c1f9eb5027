"""`hdrgroup group`: a folder of photos in, a CSV of groups out."""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path

from hdrgroup.api import choose_device, group_files
from hdrgroup.cli.console import add_overrides
from hdrgroup.cli.progress import progress
from hdrgroup.config import load_settings
from hdrgroup.datasets.folders import list_photos
from hdrgroup.datasets.predictions import check_writable, write_predictions

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder that has the photos")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE.csv", help="where to write the groups"
    )
    add_overrides(parser)


def run(args: argparse.Namespace) -> None:
    group_folder(args.folder, args.out, args.overrides)


def group_folder(folder: Path, out: Path, overrides: Sequence[str]) -> None:
    paths = list_photos(folder)
    settings = load_settings(overrides)
    device = choose_device(settings)
    check_writable(out)
    print(device)
    if not paths:
        log.warning("%s has no JPEG, PNG or TIFF files (its subfolders are not searched)", folder)
    groups = group_files(paths, settings, progress()) if paths else []
    write_predictions(out, groups)
    print(f"wrote {out} (photos: {len(paths):,}, groups: {len(groups):,})")
