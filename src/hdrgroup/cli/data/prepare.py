"""`hdrgroup data prepare`: labelled originals in, a data set like the hidden one out."""

import argparse
from concurrent.futures import ThreadPoolExecutor

from hdrgroup.cli.console import at_least
from hdrgroup.cli.data import add_dataset_arguments
from hdrgroup.cli.progress import counting
from hdrgroup.cores import usable_cores
from hdrgroup.datasets.manifest import MANIFEST, read_labels
from hdrgroup.datasets.prepare import prepare
from hdrgroup.datasets.stores import Bucket, open_store

STREAMS_PER_CORE = 4  # a download mostly waits


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SRC", help="a folder, a zip or s3://BUCKET/PREFIX")
    add_dataset_arguments(parser, groups=None)
    parser.add_argument(
        "--workers",
        type=at_least(1),
        metavar="N",
        help=f"threads (default: one for each core, or {STREAMS_PER_CORE} for each with s3://)",
    )
    parser.add_argument("--endpoint", metavar="URL", help="an S3 server other than Amazon's")


def run(args: argparse.Namespace) -> None:
    store = open_store(args.source, args.endpoint)
    workers = usable_cores() * (STREAMS_PER_CORE if isinstance(store, Bucket) else 1)
    with ThreadPoolExecutor(args.workers or workers) as pool, counting("prepare") as show:
        prepare(store, args.out, pool, groups=args.groups, seed=args.seed, on_progress=show)
    labels = read_labels(args.out / MANIFEST)
    print(f"wrote {args.out} (photos: {len(labels):,}, groups: {len(set(labels.values())):,})")
