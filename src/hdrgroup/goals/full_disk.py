"""Waits for room on a full disk."""

import errno
import logging
import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from hdrgroup.git import GitFailed

SECONDS_BETWEEN_TRIES = 1.0

T = TypeVar("T")

log = logging.getLogger(__name__)


def retry_while_full(write: Callable[[], T], may_wait: Callable[[], bool], sign: Path) -> T:
    """`sign` is an empty file, which needs no room, and exists for as long as the wait lasts."""
    waited = False
    try:
        while True:
            try:
                return write()
            except (OSError, GitFailed) as error:
                if not (_is_full(error) and may_wait()):
                    raise
                if not waited:
                    log.warning("waiting for room on the disk: %s", error)
            waited = True
            with suppress(OSError):
                sign.touch()
            time.sleep(SECONDS_BETWEEN_TRIES)
    finally:
        if waited:
            sign.unlink(missing_ok=True)


def _is_full(error: OSError | GitFailed) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return bool(re.search("No space left|Out of diskspace|quota exceeded", str(error)))
