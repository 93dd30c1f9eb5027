"""Ships the settings and weights of a run that is no worse than what ships now."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from hdrgroup import files
from hdrgroup.config import build
from hdrgroup.datasets.seal import is_sealed
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.compare import compare
from hdrgroup.evaluation.comparison import WORSE
from hdrgroup.evaluation.evaluate import EvalSettings, Evaluation, evaluate, load_eval_config
from hdrgroup.evaluation.results import Run
from hdrgroup.ids import new_id
from hdrgroup.objectives import shipping
from hdrgroup.objectives.committed import evaluate_committed, uncommitted
from hdrgroup.objectives.criteria import locate
from hdrgroup.objectives.goal import load_goal
from hdrgroup.objectives.promotion import Promotion, hold_to_all
from hdrgroup.objectives.records import Record, load_evaluation, save_record, staleness
from hdrgroup.objectives.sealed_scores import check_uses, sealed_result
from hdrgroup.objectives.workspace import Objective

log = logging.getLogger(__name__)


def promote(
    objective: Objective, record: Record, others: Sequence[Path] = (), force: bool = False
) -> Promotion | None:
    """None if it all ships already. Nothing is written before every check has passed."""
    _check_record(objective, record)
    shipping.check_checkout(objective.root)
    candidate = replace(build(EvalSettings, record.config), device="cpu", workers=0)
    incumbent = replace(load_eval_config()[0], device="cpu")
    promotion = Promotion(record.id, shipping.changes(incumbent, candidate), force)
    edited = uncommitted(objective.root)
    if not (promotion.changes or edited):
        return None
    if record.verdict == "rejected":
        promotion.refuse(f"it is marked rejected ({record.why})")
    edits = shipping.edits(candidate) if promotion.changes else {}

    named = [locate(objective, s.dataset, incumbent) for s in load_goal(objective).scores]
    found = [each for each in [*map(Path, record.data), *named] if is_sealed(each)]
    sealed = {each.resolve(): each for each in [*others, *found] if promotion.changes}.values()
    for folder in sealed:
        check_uses(objective, (incumbent, candidate), folder)

    run = _repeat_on_cpu(load_evaluation(objective, record), candidate)
    promotion.cpu = {result.folder: result.score for result in run.datasets}
    rivals = (
        {"the shipped settings": partial(_evaluate, incumbent, run)} if promotion.changes else {}
    )
    if edited:
        folders = [*map(Path, promotion.cpu)]
        rivals["the last commit"] = partial(evaluate_committed, objective.root, folders)
    hold_to_all(promotion, rivals, run)
    results = list(run.datasets)
    for folder in sealed:
        before, after = (sealed_result(objective, each, folder) for each in (incumbent, candidate))
        promotion.sealed[folder.as_posix()] = before.score, after.score
        results.append(after)
        if after.score < before.score:
            why = f"worse on the sealed part of {folder}: {after.score:.2%}, against "
            why += f"{before.score:.2%}"
            save_record(objective, replace(record, verdict="rejected", why=why))
            promotion.refuse(f"it is {why}")
    if all(result.fitted for result in results):
        promotion.refuse("its weights were fitted on all that it scored: run it on other data")
    if not sealed:
        log.warning("no sealed part was scored, so nothing guards against overfitting")
    _ship(objective, record, promotion, edits)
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


def _evaluate(settings: EvalSettings, like: Run) -> Run:
    folders = [Path(result.folder) for result in like.datasets]
    return evaluate(Evaluation(settings, dict.fromkeys(folders, ()), whole_only=True), None)


def _repeat_on_cpu(recorded: Run, settings: EvalSettings) -> Run:
    """The container has no GPU, so the score must not owe anything to one."""
    run = _evaluate(settings, recorded)
    for change in compare(recorded, run):
        if change.verdict == WORSE:
            raise HdrGroupError(
                f"run {recorded.id} scored {change.before:.2%} on {change.dataset}, but the CPU "
                f"gives {change.after:.2%}: tune it with device=cpu"
            )
    return run


def _ship(
    objective: Objective, record: Record, promotion: Promotion, edits: dict[Path, bytes]
) -> None:
    why = record.why if record.verdict == "kept" else "promoted"
    if promotion.overridden:
        why = f"promoted with --force, although {', and '.join(promotion.overridden)}"
    home = objective.artifacts / "promotions" / new_id()
    with shipping.shipped(edits, home):
        files.save(home / "promotion.json", promotion)
        save_record(objective, replace(record, verdict="kept", why=why))
