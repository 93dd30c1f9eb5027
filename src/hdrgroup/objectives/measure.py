"""Checks every computable criterion of a goal, on the code and settings as they stand."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from hdrgroup import files
from hdrgroup.datasets.seal import read_seal
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.evaluate import EvalSettings, Evaluation, evaluate, load_eval_config
from hdrgroup.evaluation.gates import as_percent
from hdrgroup.evaluation.judge import check_gate
from hdrgroup.evaluation.results import Run
from hdrgroup.grouping.progress import SILENT, Watcher
from hdrgroup.ids import new_id
from hdrgroup.objectives import metrics, script
from hdrgroup.objectives.basis import basis
from hdrgroup.objectives.confirmation import Unconfirmed, confirm
from hdrgroup.objectives.criteria import gates_by_dataset, locate
from hdrgroup.objectives.experiment import plan
from hdrgroup.objectives.goal import Command, Goal, ScoreCriterion, load_goal
from hdrgroup.objectives.metrics import Metric
from hdrgroup.objectives.workspace import Objective
from hdrgroup.processes import SHELL, Tick, project_environment
from hdrgroup.processes.child import run as run_process
from hdrgroup.redaction import redact

CHECKS = "checks"  # within `artifacts/`. A check is no experiment, so the state need not cite it
LAST = "last.json"
OUTPUT_BYTES = 2000
FITTED = "the weights were fitted on this data, so it meets no gate"
NOT_YET = "scored only once all the others hold"


@dataclass(frozen=True)
class Measurement:
    criterion: str  # spelt one way, however it was typed
    met: bool | None = None  # None if it was not measured
    value: float | None = None  # a score from 0 to 1, a metric, or a command's exit status
    margin: float | None = None  # how far a score or a metric is on the right side of its bound
    run: str | None = None  # the id of the run or check that measured it
    note: str = ""  # the end of a failed command's output, or why it was not measured

    @property
    def figure(self) -> str:
        """Its score or its metric, for a reader."""
        if self.value is None or self.margin is None:
            return ""
        return f"{self.value:.6g}" if self.is_metric else as_percent(self.value, self.margin)

    @property
    def is_metric(self) -> bool:
        return self.criterion.startswith(metrics.PREFIX)


@dataclass(frozen=True)
class _SavedMeasurements:
    outcomes: list[Measurement]
    basis: dict[str, str] = field(default_factory=dict)  # fingerprints of what was measured


def measure(
    objective: Objective,
    *,
    workdir: Path | None = None,
    sealed: bool = True,
    watcher: Watcher = SILENT,
) -> list[Measurement]:
    """One outcome for each criterion, in the goal's order.

    Commands run in `workdir`, by default the project's folder. Scoring a sealed part spends one
    of its uses, so that waits until all else holds, and `sealed=False` forbids it.
    """
    goal, workdir = load_goal(objective), workdir or objective.root
    closed = [each for each in goal.scores if each.sealed]
    for least in closed if sealed else ():  # a missing seal is told now, not on the last day
        read_seal(locate(objective, least.dataset, load_eval_config()[0]))
    found = measure_scores(objective, False, watcher) + measure_metrics(objective)
    environment = project_environment(workdir)
    found += [check_command(each.line, workdir, environment) for each in goal.commands]
    if sealed and all(outcome.met for outcome in found):
        found += measure_scores(objective, True, watcher)
    return save_measured(objective, goal, found, NOT_YET if sealed else "left sealed, as asked")


def measure_scores(
    objective: Objective,
    sealed: bool,
    watcher: Watcher = SILENT,
) -> list[Measurement]:
    """The gates on the open parts, or those on the sealed ones. None holds unconfirmed."""
    if not (scores := [each for each in load_goal(objective).scores if each.sealed == sealed]):
        return []
    settings, _ = load_eval_config()
    settings = replace(settings, splits=replace(settings.splits, percents=()))  # gates add theirs
    gates = gates_by_dataset(objective, settings, sealed=sealed, watcher=watcher)
    asked, out = Evaluation(settings, gates, sealed=sealed), objective.artifacts / CHECKS
    run = evaluate(asked, out / new_id(), watcher=watcher)
    found = [read_outcome(objective, each, run, settings) for each in scores]
    first = not sealed or all(each.sealed for each in load_goal(objective).scores)
    try:
        if first and all(each.met for each in found):
            confirm(settings, gates)
    except Unconfirmed as error:
        return [Measurement(each.criterion, run=run.id, note=redact(str(error))) for each in found]
    return found


def measure_metrics(objective: Objective) -> list[Measurement]:
    """Each script runs once, in the current folder. What a failed one reported does not count."""
    wanted, found = load_goal(objective).metrics, []
    for words in dict.fromkeys(each.words for each in wanted):
        own, run = [each for each in wanted if each.words == words], new_id()
        try:
            reported = _run_script(objective, own[0])
        except HdrGroupError as error:
            found += [Measurement(str(each), run=run, note=redact(str(error))) for each in own]
        else:
            found += [metric_outcome(each, reported, run) for each in own]
    return found


def save_measured(
    objective: Objective, goal: Goal, found: Iterable[Measurement], why: str
) -> list[Measurement]:
    """In the goal's order, with `why` for each criterion that was not measured."""
    known = {each.criterion: each for each in found}
    names = map(str, goal.criteria)
    outcomes = [known.get(name) or Measurement(name, note=why) for name in names]
    files.save(objective.artifacts / CHECKS / LAST, _SavedMeasurements(outcomes, basis(objective)))
    return outcomes


def last_measured(objective: Objective) -> tuple[list[Measurement], tuple[str, ...]]:
    """The outcomes, and what has changed since."""
    if not (path := objective.artifacts / CHECKS / LAST).exists():
        return [], ()
    saved = files.load(path, _SavedMeasurements, "delete it, and measure again")
    now = basis(objective)
    if not saved.basis:  # the first release did not note it
        return saved.outcomes, ("code",)
    return saved.outcomes, tuple(name for name in now if saved.basis.get(name) != now[name])


def read_outcome(
    objective: Objective, score: ScoreCriterion, run: Run, settings: EvalSettings
) -> Measurement:
    """What a run says of a criterion, whichever gates it was made with."""
    gate, folder = score.gate, locate(objective, score.dataset, settings).resolve()
    for result in run.datasets if run.sealed == score.sealed else ():
        homes = Path(result.folder).resolve(), (objective.root / result.folder).resolve()
        if folder in homes and (check := check_gate(gate, result)):
            note = FITTED if result.fitted else ""
            return Measurement(str(score), check.passed, check.value, check.margin, run.id, note)
    return Measurement(str(score))


def check_command(
    line: str, workdir: Path, environment: Mapping[str, str], tick: Tick = lambda: None
) -> Measurement:
    done = run_process([*SHELL, f"exec 2>&1\n{line}"], workdir, environment, tick)
    name = str(Command(line))
    if done.status is None:
        return Measurement(name, note=done.complaint)
    note = redact(done.output[-10 * OUTPUT_BYTES :])[-OUTPUT_BYTES:].strip() if done.status else ""
    return Measurement(name, done.status == 0, done.status, run=new_id(), note=note)


def metric_outcome(metric: Metric, reported: Mapping[str, float], run: str) -> Measurement:
    if (value := reported.get(metric.name)) is None:
        others = f"only {', '.join(reported)}" if reported else "nothing"
        return Measurement(
            str(metric), run=run, note=f"its script reported {others}"[:OUTPUT_BYTES]
        )
    return Measurement(str(metric), metric.margin(value) >= 0, value, metric.margin(value), run)


def _run_script(objective: Objective, metric: Metric) -> dict[str, float]:
    experiment = plan(objective, [str(metric.script(objective)), *metric.words[1:]])
    reported, error = script.launch_unrecorded(experiment)
    if error:
        raise HdrGroupError(f"its script failed with {error[:OUTPUT_BYTES]}")
    return reported
