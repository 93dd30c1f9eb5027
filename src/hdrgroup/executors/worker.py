"""What surrounds each job on a cluster's worker."""

import hashlib
import pickle
from pathlib import Path
from typing import Any

from distributed import get_worker

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.read import UnreadableError

SAME_CODE = "give it the same code as this machine, and restart it"


def _hash_code() -> str:
    package = Path(__file__).parents[1]
    paths = sorted([*package.rglob("*.py"), *package.rglob("*.safetensors")])
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()[:12]


_CODE = _hash_code()  # at import, as a worker keeps running the code that it first loaded


def code() -> str:
    """A hash of this process's hdrgroup, with its shipped weights."""
    return _CODE


def carry_out(wanted_code: str, job: bytes) -> Any:
    """Checks the code every time, since a worker can join at any moment."""
    worker = f"the worker at {get_worker().address}"
    if wanted_code != _CODE:
        raise HdrGroupError(f"{worker} runs another version of hdrgroup: {SAME_CODE}")
    try:
        return pickle.loads(job)()
    except UnreadableError:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise HdrGroupError(
            f"{worker} cannot see {error.filename} ({error.strerror}): "
            "mount or copy it at that same path on every worker"
        ) from error
    except (HdrGroupError, OSError) as error:
        raise HdrGroupError(f"on {worker}: {error}") from error
