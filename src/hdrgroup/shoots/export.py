"""Lays a shoot out as one folder for each group. Originals are only ever read."""

import filecmp
import hashlib
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

from hdrgroup import files
from hdrgroup.errors import HdrGroupError
from hdrgroup.shoots.folder_marker import is_free, read_marker, write_marker
from hdrgroup.shoots.shoot import Group, Shoot

UNFINISHED = ".????????????.part.*"  # what `files.replacing` leaves if it is killed

Method = Literal["copy", "link", "hard-link"]
Prefer = Literal["raw", "jpeg"] | None


@dataclass(frozen=True)
class Plan:
    out: Path
    method: Method
    mark: str  # tells this export from any other
    sources: dict[Path, Path]  # by target
    lacking: list[Path]  # the targets that are not there yet


def plan_export(shoot: Shoot, out: Path, method: Method, prefer: Prefer = None) -> Plan:
    """Find what `out` lacks, and refuse it if it holds anything that would be in the way."""
    groups = shoot.by_name()
    sources: dict[Path, Path] = {}
    digits = max(len(str(len(groups))), 3)
    for number, group in enumerate(groups, 1):
        folder = out / f"{number:0{digits}}_{min(group.files).stem[:40].strip(' .')}"
        sources |= {folder / name: source for name, source in _names(group, prefer).items()}
    layout = ascii([str(target.relative_to(out)) for target in sources]).encode()
    mark = f"export by {method} of {hashlib.sha256(layout).hexdigest()[:16]}"
    _check_folder(out, mark)
    lacking = [target for target, source in sources.items() if not _is_done(source, target)]
    return Plan(out, method, mark, sources, lacking)


def export(plan: Plan, on_progress: Callable[[int, int], None]) -> None:
    """Each file appears whole or not at all, so a run that was killed can be run again."""
    write_marker(plan.out, plan.mark)
    for folder in {plan.out, *(target.parent for target in plan.lacking)}:
        for leftover in folder.glob(UNFINISHED):
            leftover.unlink()
    for done, target in enumerate(plan.lacking, 1):
        source = plan.sources[target]
        try:
            _place(source, target, plan.method)
        except OSError as error:
            remedy = "mend that and run again" if plan.method == "copy" else "copy to a new folder"
            raise HdrGroupError(
                f"cannot {plan.method} {source} to {target} ({error.strerror}): {remedy}"
            ) from error
        on_progress(done, len(plan.lacking))


def _names(group: Group, prefer: Prefer) -> dict[str, Path]:
    """Files keep their names. A second file of one name gets a number in front."""
    chosen = {None: slice(None), "jpeg": slice(1), "raw": slice(-1, None)}[prefer]
    names: dict[str, Path] = {}
    taken: set[str] = set()  # many disks ignore letter case
    for source in sorted(path for frame in group.frames for path in frame.files[chosen]):
        offers = (f"{turn}_{source.name}" if turn > 1 else source.name for turn in count(1))
        name = next(name for name in offers if name.casefold() not in taken)
        taken.add(name.casefold())
        names[name] = source
    return names


def _check_folder(out: Path, mark: str) -> None:
    if is_free(out) or (found := read_marker(out)) == mark:
        return
    if not found:
        raise HdrGroupError(f"{out} already holds files: name a new or empty folder")
    raise HdrGroupError(
        f"{out} was made from other groups or with other options, and an export deletes "
        "nothing: name a new folder, or delete that one"
    )


def _is_done(source: Path, target: Path) -> bool:
    if not source.is_file():
        raise HdrGroupError(f"{source} is a link to nothing: delete its row")
    if not os.path.lexists(target):
        return False
    if target.is_file() and (target.samefile(source) or filecmp.cmp(source, target)):
        return True
    raise HdrGroupError(
        f"{target} differs from {source}, and an export overwrites nothing: move it away"
    )


def _place(source: Path, target: Path, method: Method) -> None:
    target.parent.mkdir(exist_ok=True)
    if method == "link":
        target.symlink_to(source)
    elif method == "hard-link":
        target.hardlink_to(source.resolve())
    else:
        with files.replacing(target) as scratch:
            shutil.copyfile(source, scratch)
            times = source.stat()  # and not its flags: a frame locked in the camera stays behind
            os.utime(scratch, ns=(times.st_atime_ns, times.st_mtime_ns))
