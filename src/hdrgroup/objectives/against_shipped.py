"""Holds a candidate to what ships, on the suite and on all of a goal's data sets."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.evaluate import EvalSettings, Evaluation, evaluate, load_eval_config
from hdrgroup.evaluation.judge import judge_runs
from hdrgroup.evaluation.outcomes import INCONCLUSIVE, Judgement
from hdrgroup.evaluation.results import Run
from hdrgroup.evaluation.suite import OWN_SETS, distinct, suite_folders
from hdrgroup.grouping.progress import SILENT, Watcher
from hdrgroup.objectives import shipping
from hdrgroup.objectives.committed import evaluate_committed, uncommitted
from hdrgroup.objectives.criteria import locate
from hdrgroup.objectives.goal import load_goal
from hdrgroup.objectives.workspace import Objective

SETTINGS, COMMIT = "the shipped settings", "the last commit"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Held:
    run: Run  # the candidate's
    rivals: dict[str, Run]  # those that could be scored
    verdicts: dict[str, Judgement]  # by rival

    def lines(self) -> list[str]:
        blocks = [
            [f"Compared with {rival}, on the CPU", "", *each.lines(), ""]
            for rival, each in self.verdicts.items()
        ]
        if any(each.outcome == INCONCLUSIVE for each in self.verdicts.values()):
            blocks.append([f"To add groups, list the folders of more data sets in {OWN_SETS}."])
        return [line for block in blocks for line in block]

    def refusals(self) -> list[str]:
        """One rival is enough: edited code may no longer compute what the shipped weights need."""
        if not self.verdicts:
            return ["what ships cannot be scored, so nothing can be held to it"]
        return [f"beside {rival} it is {v}" for rival, v in self.verdicts.items() if not v.ships]


def held_folders(
    objective: Objective | None, more: Sequence[Path] = (), watcher: Watcher = SILENT
) -> list[Path]:
    """`more`, the goal's sets and the suite. What is missing is rendered."""
    named: list[Path] = []
    if objective:
        goal, (settings, _) = load_goal(objective), load_eval_config()
        names = [*goal.datasets, *(score.dataset for score in goal.scores)]
        named = [locate(objective, name, settings) for name in names]
        if None in names:
            with watcher.counting(f"render {settings.dataset.folder}") as on_progress:
                settings.dataset.ready(on_progress, objective.root)
    return distinct(
        [*more, *named, *suite_folders(objective.root if objective else Path(), watcher)]
    )


def as_shipped(settings: EvalSettings) -> EvalSettings:
    """The container has no GPU, so a score must owe nothing to this machine's settings."""
    return replace(settings, device="cpu", arrays="auto", workers=0)


def differs(root: Path, candidate: EvalSettings) -> bool:
    return bool(shipping.changes(load_eval_config()[0], candidate) or uncommitted(root))


def hold(
    root: Path,
    candidate: EvalSettings,
    folders: Sequence[Path],
    watcher: Watcher = SILENT,
    against: str = "",
) -> Held:
    """Other settings are held to the shipped ones, and uncommitted edits to the last commit.

    `against` is a commit to hold it to, in place of both.
    """
    incumbent = load_eval_config()[0]

    def score(settings: EvalSettings) -> Run:
        asked = Evaluation(as_shipped(settings), dict.fromkeys(folders, ()), whole_only=True)
        return evaluate(asked, None, watcher=watcher)

    def score_commit(commit: str) -> Run:
        with watcher.stage(f"score {commit}", 1):
            return evaluate_committed(root, folders, commit, lambda: watcher.advance(0))

    scorers: dict[str, Callable[[], Run]] = {}
    rivals = {}
    if against:
        scorers[f"commit {against}"] = lambda: score_commit(against)
    else:
        if shipping.changes(incumbent, candidate):
            scorers[SETTINGS] = lambda: score(incumbent)
        if uncommitted(root):
            scorers[COMMIT] = lambda: score_commit("HEAD")
    run = score(candidate)
    for rival, scorer in scorers.items():
        try:
            rivals[rival] = scorer()
        except HdrGroupError as error:
            log.warning("%s cannot be scored: %s", rival, error)
    return Held(run, rivals, {rival: judge_runs(rivals[rival], run) for rival in rivals})
