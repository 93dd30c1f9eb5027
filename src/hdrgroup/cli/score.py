"""`hdrgroup score`: the official score of a predictions file."""

import argparse
import json
import logging
from dataclasses import asdict
from pathlib import Path

from hdrgroup.cli.console import add_json
from hdrgroup.datasets.manifest import MANIFEST, read_labels
from hdrgroup.datasets.predictions import read_predictions
from hdrgroup.evaluation.score import score

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("predictions", type=Path, metavar="PREDICTIONS", help="the groups to score")
    parser.add_argument(
        "manifest", type=Path, metavar="MANIFEST", help="the true groups, or their data set"
    )
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    manifest = args.manifest / MANIFEST if args.manifest.is_dir() else args.manifest
    predicted, reference = read_predictions(args.predictions), read_labels(manifest)
    for path, absent in (
        (args.predictions, reference.keys() - predicted.keys()),
        (manifest, predicted.keys() - reference.keys()),
    ):
        if absent:
            log.warning("%s lacks %d of the files, such as %s", path, len(absent), min(absent))
    result = score(predicted, reference)
    if args.json:
        print(json.dumps({"version": 1, **asdict(result)}))
        return
    print(f"score         {result.score:.2%} ({result.matched:,} of {result.reference_groups:,})")
    print(f"false merges  {result.false_merges:,}")
    print(f"false splits  {result.false_splits:,}")
