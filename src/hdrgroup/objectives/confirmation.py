"""The last word goes to what ships: `solution.py`, from the image's files, with no cache."""

import os
import shutil
import sys
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import chdir
from pathlib import Path

from hdrgroup.config import as_values, load_settings
from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.datasets.predictions import read_predictions
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.evaluate import EvalSettings
from hdrgroup.evaluation.grouper import Answer
from hdrgroup.evaluation.groupers.pipeline import pipeline_grouper
from hdrgroup.evaluation.truth import Group, rows_of, shuffled, true_groups
from hdrgroup.fingerprints import PACKAGE, named_files
from hdrgroup.grouping import Watcher
from hdrgroup.grouping.device import select
from hdrgroup.objectives.image import copy_image, image_variables
from hdrgroup.processes import TREE_PREFIX, is_hdrgroup, within
from hdrgroup.processes.child import run

MOST_PHOTOS = 400  # of all the data sets together
CHECKOUT = PACKAGE.parents[1]  # where this code's own `solution.py` is, unless it is a wheel's
_KEPT = TREE_PREFIX, "LD_LIBRARY_PATH"  # so that the process can be ended, and Python can start


class Unconfirmed(HdrGroupError):
    """What ships does not do what was scored."""


def confirm(
    settings: EvalSettings,
    folders: Iterable[Path],
    root: Path = CHECKOUT,
    edits: Mapping[Path, bytes] | None = None,
) -> None:
    """Raise `Unconfirmed` unless the image groups these data sets as the evaluator does.

    The image is that of `root`, with the new contents in `edits`. A wheel has none to confirm.
    """
    if not is_hdrgroup(root):
        return
    homes = {folder.resolve(): folder for folder in folders}
    overrides = [] if select("auto").kind == "cpu" else ["device=cpu"]
    with tempfile.TemporaryDirectory(prefix="hdrgroup-") as scratch:
        image = Path(scratch, "app").resolve()
        try:
            image.mkdir()
            copied = {(root / name).resolve(): to for name, to in copy_image(root, image).items()}
            for path, content in (edits or {}).items():
                if path.resolve() in copied:
                    copied[path.resolve()].write_bytes(content)
            _check_settings(image)
            variables = image_variables(root)
            for folder in homes.values():
                paths, scored = _scored(settings, folder, MOST_PHOTOS // len(homes))
                shipped = _shipped(image, variables, overrides, paths, settings.solution_seconds)
                if lost := scored - shipped:
                    raise HdrGroupError(
                        f"its solution.py does not give {len(lost):,} of {len(scored):,} groups "
                        f"that were scored on {folder}, such as that of {min(map(min, lost)).name}"
                        ": look for a file or a variable that the image lacks, or a stale cache"
                    )
        except HdrGroupError as error:
            cause = str(error).replace(f"{image}{os.sep}", "")
            raise Unconfirmed(f"the image does not confirm the score: {cause}") from error


def _check_settings(image: Path) -> None:
    """These would work here, so a run would not show them."""
    settings = load_settings(configs=image / "configs")
    for name, unfit in {"device": "gpu", "arrays": "mlx"}.items():
        if getattr(settings, name) == unfit:
            raise HdrGroupError(
                f"{name}={unfit} is for a GPU, and the container has none: "
                "set it to auto in configs/config.yaml"
            )
    with chdir(image):
        for path in named_files(as_values(settings)):
            if not path.resolve().is_relative_to(image):
                raise HdrGroupError(
                    f"a setting names {path}, which is outside the image: put it in configs/ "
                    "or src/, and give its path from the project's folder"
                )


def _scored(
    settings: EvalSettings, folder: Path, most: int
) -> tuple[list[Path], set[frozenset[Path]]]:
    """A sample, and its groups. It is grouped as a draw is, so from the cache that was scored."""
    dataset = load_dataset(folder)
    paths = shuffled(dataset)
    truth = true_groups(dataset.with_errata(), paths)
    with pipeline_grouper(settings, Watcher())(paths) as group_rows:
        answer = group_rows(rows := rows_of(truth))
        if len(rows) > most:
            answer = group_rows(rows := _sample(truth, answer, most))
    groups = {frozenset(paths[row] for row in group) for group in answer.groups}
    return [paths[row] for row in rows], groups


def _sample(truth: Sequence[Group], answer: Answer, most: int) -> list[int]:
    """The places of the least sure groups, as a difference shows there first."""
    pairs = zip(answer.groups, answer.confidence or (), strict=False)
    sure = {row: confidence for group, confidence in pairs for row in group}
    places: dict[str, list[Group]] = defaultdict(list)
    for group in sorted(truth, key=lambda group: min(sure.get(row, 0) for row in group.rows)):
        places[group.place].append(group)
    rows: list[int] = []
    for groups in places.values():
        if len(rows) + len(rows_of(groups)) <= most:
            rows += rows_of(groups)
    if not rows:  # no whole place fits
        for group in next(iter(places.values())):
            rows += group.rows if len(rows) < max(most, 1) else []
    return sorted(rows)


def _shipped(
    image: Path,
    variables: Mapping[str, str],
    overrides: Sequence[str],
    paths: Sequence[Path],
    seconds: float,
) -> set[frozenset[Path]]:
    """As in the container: random names, no variable of the user's, no home and no network."""
    with tempfile.TemporaryDirectory(dir=image.parent) as work:
        photos, out = Path(work, "images"), Path(work, "output")
        photos.mkdir()
        named = {f"{uuid.uuid4()}{path.suffix.lower()}": path for path in paths}
        for name in sorted(named):
            shutil.copyfile(named[name], photos / name)
        environment = {name: os.environ[name] for name in os.environ if name.startswith(_KEPT)}
        environment |= {"PATH": os.defpath, "HOME": os.devnull, "LANG": "C.UTF-8"}
        environment |= {"HF_HUB_OFFLINE": "1", **variables}
        command = [sys.executable, "solution.py", f"--input-dir={photos}", f"--output-dir={out}"]
        done = run([*command, *overrides], image, environment, within(seconds))
        if done.status != 0 or not (out / "predictions.csv").exists():
            raise HdrGroupError(f"its solution.py failed: {done.complaint[-300:]}")
        groups = defaultdict(set)
        for name, group in read_predictions(out / "predictions.csv").items():
            groups[group].add(named.get(name, Path(name)))
    return set(map(frozenset, groups.values()))
