"""`hdrgroup data render`: a labelled shoot of procedural rooms."""

import argparse

from hdrgroup.cli.data import add_case_arguments, add_dataset_arguments
from hdrgroup.cli.progress import counting
from hdrgroup.datasets.synthetic import render


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_dataset_arguments(parser, groups=40)
    add_case_arguments(parser)


def run(args: argparse.Namespace) -> None:
    with counting("render") as on_progress:
        render(
            args.out,
            args.groups,
            args.seed,
            hard=args.hard,
            on_progress=on_progress,
            cases=args.cases,
            sizes=args.sizes,
        )
    print(f"wrote {args.out}")
