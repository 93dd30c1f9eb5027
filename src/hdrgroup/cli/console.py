"""What all commands share: how they warn, how they fail, and their common arguments."""

import argparse
import io
import logging
import sys
from collections.abc import Callable

from hdrgroup.errors import HdrGroupError


def execute(command: Callable[[], int | None]) -> int:
    """Run a command and return its exit status. A user's mistake becomes one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a log gets each line as it is printed
        sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")
    warnings = logging.StreamHandler()
    warnings.setFormatter(logging.Formatter("warning: %(message)s"))
    log = logging.getLogger("hdrgroup")
    log.addHandler(warnings)
    try:
        return command() or 0
    except (HdrGroupError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\ninterrupted", file=sys.stderr)
        return 130
    finally:
        log.removeHandler(warnings)


def add_overrides(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "overrides", nargs="*", default=[], metavar="key=value", help="a setting from configs/"
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object instead")


def at_least(least: int) -> Callable[[str], int]:
    """An argument type: a whole number, no lower than `least`."""

    def integer(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return integer
