"""`hdrgroup group`: folders of photos in, a CSV of groups out."""

import argparse
import logging
from pathlib import Path

from hdrgroup.api import choose_device
from hdrgroup.cli.console import add_words
from hdrgroup.cli.progress import progress
from hdrgroup.config import build, compose, split_words
from hdrgroup.errors import HdrGroupError
from hdrgroup.shoots.find_photos import find_files
from hdrgroup.shoots.notes import write_notes
from hdrgroup.shoots.shoot import Shoot
from hdrgroup.shoots.sorting import ShootSettings, sort_photos
from hdrgroup.shoots.table import check_replaceable, locked, write_new_shoot

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "a folder of photos, searched with its subfolders, or a setting (metadata=false)"
    add_words(parser, "DIR|key=value", about, "+")
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE.csv", help="where to write the groups"
    )


def run(args: argparse.Namespace) -> None:
    folders, overrides = split_words(args.words)
    if not folders:
        raise HdrGroupError("name a folder of photos to group")
    root, paths = find_files(folders)
    settings = build(ShootSettings, compose("group", ShootSettings(), overrides))
    device = choose_device(settings)
    check_replaceable(args.out)
    print(device)
    groups, notes = sort_photos(paths, settings, progress())
    if not groups:
        log.warning("there are no photos in %s", " or ".join(map(str, folders)))
    shoot = Shoot(root, groups)
    with locked(args.out):
        check_replaceable(args.out)  # again, as a review may have been saved in the meantime
        write_notes(args.out, shoot, notes)
        write_new_shoot(args.out, shoot, notes.edges)
    photos = sum(len(group.files) for group in groups)
    print(f"wrote {args.out} (photos: {photos:,}, groups: {len(groups):,})")
