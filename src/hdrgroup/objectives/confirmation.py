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
from hdrgroup.datasets.manifest import Dataset, load_dataset
from hdrgroup.datasets.predictions import read_predictions
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.evaluate import EvalSettings
from hdrgroup.evaluation.groupers import Answer
from hdrgroup.evaluation.groupers.pipeline import pipeline_grouper
from hdrgroup.evaluation.suite import distinct
from hdrgroup.evaluation.truth import TrueGroup, rows_of, shuffled, true_groups
from hdrgroup.fingerprints import PACKAGE, named_files
from hdrgroup.grouping.device import select
from hdrgroup.grouping.progress import SILENT, Watcher
from hdrgroup.objectives.image import copy_image, image_variables
from hdrgroup.objectives.outside import nothing_outside
from hdrgroup.processes import TREE_PREFIX, Tick, is_hdrgroup, within
from hdrgroup.processes.child import run

MOST_PHOTOS = 10_000  # of all the data sets together: about half a minute on 2 cores
PHOTO_BYTES = 250_000  # a larger file counts as several photos
CHECKOUT = PACKAGE.parents[1]  # where this code's own `solution.py` is, unless it is a wheel's
_KEPT = TREE_PREFIX, "LD_LIBRARY_PATH"  # so that the process can be ended, and Python can start


class Unconfirmed(HdrGroupError):
    """What ships does not do what was scored."""


def confirm(
    settings: EvalSettings,
    folders: Iterable[Path],
    root: Path = CHECKOUT,
    edits: Mapping[Path, bytes] | None = None,
    most: int | None = None,
    watcher: Watcher = SILENT,
) -> str:
    """Raise `Unconfirmed` unless the image groups these data sets as the evaluator does.

    The image is that of `root`, with the new contents in `edits`. A wheel has none to confirm.
    Returns how much was confirmed, in words.
    """
    if not is_hdrgroup(root):
        return "There is no image here, so nothing was confirmed"
    datasets = sorted(map(load_dataset, distinct([*folders])), key=_load)
    room, confirmed, groups = float(most or MOST_PHOTOS), 0, 0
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
            for done, dataset in enumerate(datasets):  # a small set leaves its room to the others
                folder, load = dataset.folder, _load(dataset)
                share = min(load, room / (len(datasets) - done))
                paths, scored, whole = _scored(
                    settings, dataset, round(len(dataset) * share / load)
                )
                with watcher.stage(f"confirm {folder}", len(paths)):
                    tick = within(settings.solution_seconds, lambda: watcher.advance(0))
                    shipped = _shipped(image, variables, overrides, paths, tick)
                room, confirmed, groups = room - share, confirmed + len(scored), groups + whole
                if lost := scored - shipped:
                    raise HdrGroupError(
                        f"its solution.py does not give {len(lost):,} of {len(scored):,} groups "
                        f"that were scored on {folder}, such as that of {min(map(min, lost)).name}"
                        ": look for a file or a variable that the image lacks, or a stale cache"
                    )
        except HdrGroupError as error:
            cause = str(error).replace(f"{image}{os.sep}", "")
            raise Unconfirmed(f"the image does not confirm the score: {cause}") from error
    some = "all" if confirmed >= groups else f"the least confident places, {confirmed:,} of"
    return f"The image's solution.py confirmed {some} {groups:,} groups that were found"


def _load(dataset: Dataset) -> float:
    return max(len(dataset), sum(path.stat().st_size for path in dataset.paths) / PHOTO_BYTES)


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
    settings: EvalSettings, dataset: Dataset, most: int
) -> tuple[list[Path], set[frozenset[Path]], int]:
    """A sample, its groups, and the count of the whole set's, from the cache that was scored."""
    paths = shuffled(dataset)
    truth = true_groups(dataset.with_errata(), paths)
    with pipeline_grouper(settings, Watcher())(paths) as group_rows:
        answer = group_rows(rows := rows_of(truth))
        whole = len(answer.groups)
        if len(rows) > most:
            answer = group_rows(rows := _sample(truth, answer, most))
    groups = {frozenset(paths[row] for row in group) for group in answer.groups}
    return [paths[row] for row in rows], groups, whole


def _sample(truth: Sequence[TrueGroup], answer: Answer, most: int) -> list[int]:
    """The places of the least sure groups, as a difference shows there first."""
    pairs = zip(answer.groups, answer.confidence or (), strict=False)
    sure = {row: confidence for group, confidence in pairs for row in group}
    places: dict[str, list[TrueGroup]] = defaultdict(list)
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
    tick: Tick,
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
        with nothing_outside(image, Path(work)) as tracer:
            search = filter(None, [str(tracer), variables.get("PYTHONPATH")])
            environment["PYTHONPATH"] = os.pathsep.join(search)
            done = run([*command, *overrides], image, environment, tick)
        if done.status != 0 or not (out / "predictions.csv").exists():
            raise HdrGroupError(f"its solution.py failed: {done.complaint[-300:]}")
        groups = defaultdict(set)
        for name, group in read_predictions(out / "predictions.csv").items():
            groups[group].add(named.get(name, Path(name)))
    return set(map(frozenset, groups.values()))
