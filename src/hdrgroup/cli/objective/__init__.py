"""`hdrgroup objective ...`: commands that make, show and check objectives."""

import argparse


def add_slug(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slug", metavar="SLUG", help="the objective, a folder in objectives/")
