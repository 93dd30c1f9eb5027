"""Fingerprints what could fake a pass. The patterns are under `protected` in `goal.yaml`."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hdrgroup.datasets.errata import ERRATA
from hdrgroup.datasets.folders import list_files
from hdrgroup.datasets.manifest import IMAGES, MANIFEST, label_files, load_dataset
from hdrgroup.datasets.seal import SEAL, USES, read_seal
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.evaluate import Counting, load_eval_config, uncounted
from hdrgroup.fingerprints import content_hash
from hdrgroup.objectives.criteria import gates_by_dataset
from hdrgroup.objectives.goal import Command, load_goal
from hdrgroup.objectives.workspace import Objective

_LITTER = {"__pycache__", ".DS_Store"}
_ABSENT = ""


@dataclass(frozen=True)
class Pins:
    """Paths are from the workspace, or absolute if they lie outside it."""

    patterns: tuple[str, ...]
    datasets: tuple[str, ...]  # those that are scored
    hashes: dict[str, str]

    def broken(self, workspace: Path) -> list[str]:
        """Each protected file that has been changed, added or deleted, in words."""
        names = self.hashes.keys() | _names(workspace, _scan(workspace, self))
        faults = []
        for name in sorted(names):
            before, now = self.hashes.get(name, _ABSENT), _hash(workspace / name)
            if now != before:
                how = "added" if not before else "changed" if now else "deleted"
                faults.append(f"{name} was {how}")
        return faults


def pin(
    workspace: Path,
    patterns: Sequence[str],
    objective: Objective | None,
    counting: Counting = uncounted,
) -> Pins:
    """Fingerprint them as they stand. The objective may belong to another checkout."""
    if outside := [each for each in patterns if not each or Path(each).is_absolute()]:
        raise HdrGroupError(f"cannot protect {outside[0]!r}: give a path from the project's folder")
    datasets = _scored(objective, counting) if objective else []
    present = [use for folder in datasets for use in (folder / USES).glob("*")]
    if objective:
        present += [objective.goal_file, objective.budgets_file, *_check_scripts(objective)]
    if not datasets:  # a command may score any of them
        manifests = workspace.glob(f"data/*/{MANIFEST}")
        present += [each.parent / name for each in manifests for name in (MANIFEST, ERRATA, SEAL)]
    pins = Pins(tuple(patterns), tuple(sorted(_names(workspace, datasets))), {})
    names = _names(workspace, [*present, *_scan(workspace, pins)])
    pins.hashes.update({name: _hash(workspace / name) for name in sorted(names)})
    return pins


def _scored(objective: Objective, counting: Counting) -> list[Path]:
    """The goal's data sets. A faulty one is told of now, as it could not be mended later."""
    goal, found = load_goal(objective), []
    for sealed in {score.sealed for score in goal.scores}:
        settings, _ = load_eval_config()
        for folder in gates_by_dataset(objective, settings, sealed=sealed, counting=counting):
            load_dataset(folder)
            if sealed:
                read_seal(folder)
            found.append(folder)
    return found


def _check_scripts(objective: Objective) -> list[Path]:
    """The objective's scripts that its `command:` criteria name."""
    lines = [each.line for each in load_goal(objective).criteria if isinstance(each, Command)]
    named = {Path(word).name for line in lines for word in re.findall(r"[\w./-]+", line)}
    return [path for path in objective.scripts.rglob("*.*") if path.name in named]


def _scan(workspace: Path, pins: Pins) -> Iterator[Path]:
    for match in (path for pattern in pins.patterns for path in workspace.glob(pattern)):
        for path in match.rglob("*") if match.is_dir() else [match]:
            if path.is_file() and _LITTER.isdisjoint(path.parts):
                yield path
    for folder in pins.datasets:
        yield from (*label_files(workspace / folder), workspace / folder / IMAGES)


def _names(workspace: Path, paths: Iterable[Path]) -> set[str]:
    root, whole = workspace.absolute(), map(Path.absolute, paths)
    return {str(path.relative_to(root) if path.is_relative_to(root) else path) for path in whole}


def _hash(path: Path) -> str:
    if path.is_dir():
        photos = sorted((each.name, content_hash(each)) for each in list_files(path))
        return hashlib.sha256(ascii(photos).encode()).hexdigest()
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else _ABSENT
