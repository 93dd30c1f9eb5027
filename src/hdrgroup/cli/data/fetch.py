"""`hdrgroup data fetch`: one of the challenge's packages, downloaded and unpacked."""

import argparse
import shlex
from pathlib import Path

from hdrgroup.cli.progress import progress
from hdrgroup.datasets.fetch import OFFICIAL, PACKAGES, fetch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("package", choices=PACKAGES, help="which package")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="where to unpack (default: data/PACKAGE-originals)"
    )
    parser.add_argument(
        "--mirror", default=OFFICIAL, metavar="URL", help="has the zips (default: %(default)s)"
    )


def run(args: argparse.Namespace) -> None:
    out = args.out or Path(f"data/{args.package}-originals")
    with progress().counting("download (MB)") as show:
        fetch(
            args.package, out, args.mirror, lambda done, total: show(done // 10**6, total // 10**6)
        )
    print(f"wrote {out}\nnext: hdrgroup data prepare {shlex.quote(str(out))} data/{args.package}")
