"""Ships the settings and weights of a run that holds up on the CPU and on sealed data."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hdrgroup import files
from hdrgroup.config import build
from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.datasets.seal import count_uses, is_sealed, read_seal
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation import runs, truth
from hdrgroup.evaluation.compare import compare
from hdrgroup.evaluation.evaluate import EvalSettings, Evaluation, evaluate, load_eval_config
from hdrgroup.evaluation.results import Run
from hdrgroup.fingerprints import content_hash, digest, named_files
from hdrgroup.ids import new_id
from hdrgroup.objectives import provenance, shipping
from hdrgroup.objectives.criteria import locate
from hdrgroup.objectives.goal import load_goal
from hdrgroup.objectives.records import Record, load_evaluation, save_record, staleness
from hdrgroup.objectives.workspace import Objective

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Promotion:
    run: str
    changes: dict[str, tuple[object, object]]  # before and after; for `weights`, their hashes
    cpu: dict[str, float]  # the score on each data set
    sealed: dict[str, tuple[float, float]]  # before and after


def promote(objective: Objective, record: Record, others: Sequence[Path] = ()) -> Promotion:
    """Nothing that ships is touched until every check has passed. `others` are sealed sets."""
    _check_record(objective, record)
    shipping.check_checkout(objective.root)
    candidate = replace(build(EvalSettings, record.config), device="cpu", workers=0)
    incumbent = replace(load_eval_config()[0], device="cpu")
    if not (changes := shipping.changes(incumbent, candidate)):
        return Promotion(record.id, {}, {}, {})
    edits = shipping.edits(candidate)

    named = [locate(objective, s.dataset, incumbent) for s in load_goal(objective).scores]
    found = [each for each in [*map(Path, record.data), *named] if is_sealed(each)]
    folders = list({each.resolve(): each for each in [*others, *found]}.values())
    if not folders:
        log.warning("no data set is sealed, so nothing guards against overfitting: see `data seal`")
    for folder in folders:
        homes = [_home(objective, each, folder) for each in (incumbent, candidate)]
        needed = sum(not any(home.glob(f"*/{runs.RECORD}")) for home in homes)
        if count_uses(folder) + needed > read_seal(folder).max_uses:
            raise HdrGroupError(
                f"this check needs {needed} uses of the sealed part of {folder}, "
                "which has fewer left: seal fresh data"
            )

    cpu = _check_on_cpu(load_evaluation(objective, record), candidate)
    sealed = {}
    for folder in folders:
        before, after = (_sealed_score(objective, each, folder) for each in (incumbent, candidate))
        if after < before:
            why = f"worse on the sealed part of {folder}: {after:.2%}, against {before:.2%}"
            save_record(objective, replace(record, verdict="rejected", why=why))
            raise HdrGroupError(f"run {record.id} is not promoted, as it is {why}")
        sealed[folder.as_posix()] = before, after

    promotion = Promotion(record.id, changes, cpu, sealed)
    home = objective.artifacts / "promotions" / new_id()
    shipping.ship(edits, keep=home / "replaced")
    files.save(home / "promotion.json", promotion)
    if record.verdict != "kept":
        save_record(objective, replace(record, verdict="kept", why="promoted"))
    return promotion


def _check_record(objective: Objective, record: Record) -> None:
    if record.script:
        raise HdrGroupError(
            f"run {record.id} is a script's: evaluate what it made, as in "
            f"`hdrgroup run {objective.slug} weights=FILE`, and promote that run"
        )
    if record.solution or record.sealed:
        raise HdrGroupError(
            f"run {record.id} did not score our pipeline on open data: choose another"
        )
    if record.outcome != "finished":
        raise HdrGroupError(f"run {record.id} is marked {record.outcome}: choose one that finished")
    if changed := staleness(objective, [record])[record.id]:
        raise HdrGroupError(f"run {record.id} is stale ({', '.join(changed)} changed): run it anew")


def _check_on_cpu(recorded: Run, settings: EvalSettings) -> dict[str, float]:
    """The container has no GPU, so the score must not owe anything to one."""
    folders = [Path(result.folder) for result in recorded.datasets]
    run = evaluate(Evaluation(settings, dict.fromkeys(folders, ()), whole_only=True), None)
    for change in compare(recorded, run):
        if change.verdict == "worse":
            raise HdrGroupError(
                f"run {recorded.id} scored {change.before:.2%} on {change.dataset}, but the CPU "
                f"gives {change.after:.2%}: tune it with device=cpu"
            )
    return {result.folder: result.score for result in run.datasets}


def _sealed_score(objective: Objective, settings: EvalSettings, folder: Path) -> float:
    """Each score is kept, so that a use of the sealed part is never spent on it twice."""
    home = _home(objective, settings, folder)
    for path in home.glob(f"*/{runs.RECORD}"):
        return runs.load_run(path.parent).score
    return evaluate(Evaluation(settings, {folder: ()}, sealed=True), home / new_id()).score


def _home(objective: Objective, settings: EvalSettings, folder: Path) -> Path:
    data = truth.fingerprint(load_dataset(folder, "sealed"))
    values = shipping.deciding(settings)
    key = digest(
        provenance.code_of().running(), data, values, *map(content_hash, named_files(values))
    )
    return objective.artifacts / "sealed" / key
