"""Checks every computable criterion of a goal, on the code and settings as they stand."""

import json
import subprocess
import tempfile
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from hdrgroup import files
from hdrgroup.datasets.seal import read_seal
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluate import Counting, EvalSettings, evaluate, load_eval_config, uncounted
from hdrgroup.evaluation.gates import WHOLE
from hdrgroup.evaluation.results import Run
from hdrgroup.evaluation.runs import new_id
from hdrgroup.grouping import Watcher
from hdrgroup.objectives.criteria import gates_by_dataset, locate
from hdrgroup.objectives.goal import Command, Criterion, Score, load_goal
from hdrgroup.objectives.jobs import child_environment
from hdrgroup.objectives.workspace import Objective

FORMAT_VERSION = 1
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
    version: int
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
        run = evaluate(
            settings, [*gates], gates, out, sealed=sealed, watcher=watcher, counting=counting
        )
        found.update({each: read_outcome(objective, each, run, settings) for each in scores})

    closed = [each for each in goal.scores if each.sealed]
    for least in closed if sealed else ():  # a missing seal is told now, not on the last day
        read_seal(locate(objective, least.dataset, settings))
    if opened := [each for each in goal.scores if not each.sealed]:
        score(opened, sealed=False)
    for each in goal.criteria:
        if isinstance(each, Command):
            found[each] = _run_command(each, workdir or objective.root)
    if closed and sealed and all(outcome.met for outcome in found.values()):
        score(closed, sealed=True)

    why = "scored only once all the others hold" if sealed else "left sealed, as asked"
    outcomes = [found.get(each) or Outcome(str(each), note=why) for each in goal.criteria]
    files.write_text(out / LAST, json.dumps(asdict(_Saved(FORMAT_VERSION, outcomes)), indent=1))
    return outcomes


def last_measured(objective: Objective) -> list[Outcome]:
    path = objective.artifacts / CHECKS / LAST
    if not path.exists():
        return []
    try:
        return msgspec.convert(files.read_versioned(path, FORMAT_VERSION), _Saved).outcomes
    except (ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
        raise HdrGroupError(f"{path} is damaged: delete it, and measure again") from error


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


def _run_command(command: Command, workdir: Path) -> Outcome:
    # Output goes to a file: a pipe would stay open for as long as any process left behind.
    with tempfile.TemporaryFile() as output:
        status = subprocess.call(
            command.line,
            shell=True,
            cwd=workdir,
            env=child_environment(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        output.seek(max(0, output.tell() - OUTPUT_BYTES))
        note = output.read().decode(errors="replace").strip() if status else ""
    return Outcome(str(command), status == 0, status, None, new_id(datetime.now(UTC)), note)
