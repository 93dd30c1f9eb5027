"""Checks every computable criterion of a goal, on the code and settings as they stand."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from hdrgroup import files
from hdrgroup.datasets.seal import read_seal
from hdrgroup.evaluation.evaluate import (
    Counting,
    EvalSettings,
    Evaluation,
    evaluate,
    load_eval_config,
    uncounted,
)
from hdrgroup.evaluation.gates import WHOLE
from hdrgroup.evaluation.results import Run
from hdrgroup.grouping import Watcher
from hdrgroup.ids import new_id
from hdrgroup.objectives.criteria import gates_by_dataset, locate
from hdrgroup.objectives.goal import Command, Criterion, Score, load_goal
from hdrgroup.objectives.workspace import Objective
from hdrgroup.processes import SHELL, Tick, child_environment
from hdrgroup.processes.child import run as run_process
from hdrgroup.redaction import redact

CHECKS = "checks"  # within `artifacts/`. A check is no experiment, so the state need not cite it
LAST = "last.json"
OUTPUT_BYTES = 2000


@dataclass(frozen=True)
class Outcome:
    criterion: str  # spelt one way, however it was typed
    met: bool | None = None  # None if it was not measured
    value: float | None = None  # a score from 0 to 1, or a command's exit status
    margin: float | None = None  # a score's value less its gate
    run: str | None = None  # the id of the run or check that measured it
    note: str = ""  # the end of a failed command's output, or why it was not measured


@dataclass(frozen=True)
class _Saved:
    outcomes: list[Outcome]


def measure(
    objective: Objective,
    *,
    workdir: Path | None = None,
    sealed: bool = True,
    watcher: Watcher | None = None,
    counting: Counting = uncounted,
) -> list[Outcome]:
    """One outcome for each criterion, in the goal's order.

    Commands run in `workdir`, by default the project's folder. Scoring a sealed part spends one
    of its uses, so that waits until all else holds, and `sealed=False` forbids it.
    """
    goal, (settings, _) = load_goal(objective), load_eval_config()
    settings = replace(settings, splits=replace(settings.splits, percents=()))  # gates add theirs
    out = objective.artifacts / CHECKS
    found: dict[Criterion, Outcome] = {}

    def score(scores: list[Score], sealed: bool) -> None:
        gates = gates_by_dataset(objective, settings, sealed=sealed, counting=counting)
        asked = Evaluation(settings, gates, sealed=sealed)
        run = evaluate(asked, out / new_id(), watcher=watcher, counting=counting)
        found.update({each: read_outcome(objective, each, run, settings) for each in scores})

    closed = [each for each in goal.scores if each.sealed]
    for least in closed if sealed else ():  # a missing seal is told now, not on the last day
        read_seal(locate(objective, least.dataset, settings))
    if opened := [each for each in goal.scores if not each.sealed]:
        score(opened, sealed=False)
    for each in goal.criteria:
        if isinstance(each, Command):
            found[each] = check_command(each.line, workdir or objective.root, child_environment())
    if closed and sealed and all(outcome.met for outcome in found.values()):
        score(closed, sealed=True)

    why = "scored only once all the others hold" if sealed else "left sealed, as asked"
    outcomes = [found.get(each) or Outcome(str(each), note=why) for each in goal.criteria]
    files.save(out / LAST, _Saved(outcomes))
    return outcomes


def last_measured(objective: Objective) -> list[Outcome]:
    path = objective.artifacts / CHECKS / LAST
    return (
        files.load(path, _Saved, "delete it, and measure again").outcomes if path.exists() else []
    )


def read_outcome(objective: Objective, score: Score, run: Run, settings: EvalSettings) -> Outcome:
    """What a run says of a criterion, whichever gates it was made with."""
    gate, folder = score.gate, locate(objective, score.dataset, settings).resolve()
    for result in run.datasets if run.sealed == score.sealed else ():
        homes = Path(result.folder).resolve(), (objective.root / result.folder).resolve()
        figures = result if gate.split == WHOLE else result.splits.get(gate.split)
        if folder in homes and figures:
            check = gate.check(getattr(figures, gate.statistic))
            return Outcome(str(score), check.passed, check.value, check.margin, run.id)
    return Outcome(str(score))


def check_command(
    line: str, workdir: Path, environment: Mapping[str, str], tick: Tick = lambda: None
) -> Outcome:
    done, name = (
        run_process([*SHELL, f"exec 2>&1\n{line}"], workdir, environment, tick),
        str(Command(line)),
    )
    if done.status is None:
        return Outcome(name, note=done.complaint)
    note = redact(done.output[-10 * OUTPUT_BYTES :])[-OUTPUT_BYTES:].strip() if done.status else ""
    return Outcome(name, done.status == 0, done.status, run=new_id(), note=note)
