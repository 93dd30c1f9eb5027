"""What all commands share: how they warn, how they fail, and their common arguments."""

import argparse
import io
import logging
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout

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


@contextmanager
def judging(json: bool) -> Iterator[None]:
    """Keep progress out of JSON, and a crash from exiting with 1, which means a failed gate."""
    try:
        with redirect_stdout(sys.stderr if json else sys.stdout):
            yield
    except (HdrGroupError, OSError):
        raise
    except Exception as error:
        traceback.print_exc()
        raise HdrGroupError("the evaluation crashed, as shown above") from error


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
