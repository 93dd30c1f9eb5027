"""`hdrgroup review`: check and correct a CSV of groups, in a browser."""

import argparse
import threading
import webbrowser

from hdrgroup.cli.shoot_file import add_groups_file
from hdrgroup.shoots.review.server import ReviewServer
from hdrgroup.shoots.review.state import ReviewState


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_groups_file(parser)
    parser.add_argument("--port", type=int, default=0, help="on loopback (default: any free one)")
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def run(args: argparse.Namespace) -> None:
    state = ReviewState(args.groups, args.photos)
    with ReviewServer(state, args.port) as server:
        print(f"Open {server.url}\nEach change is saved at once. End with Finish, or with Ctrl-C.")
        if not args.no_browser:  # some browsers keep their caller waiting
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()
    reviews = [group.review for group in state.shoot.groups]
    print(
        f"{args.groups} has {len(reviews):,} groups (confirmed: {reviews.count('confirmed'):,}, "
        f"corrected: {reviews.count('corrected'):,})"
    )
    if any(reviews) and state.labels.exists():
        print(f"the reviewed groups are a data set for eval and train: {state.labels}")
