"""Evaluates the pipeline, or another solution, on labelled data sets, and saves the run."""

import logging
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from hdrgroup.config import as_values, build, compose
from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.datasets.seal import record_use
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation import runs
from hdrgroup.evaluation.assess import Target, assess
from hdrgroup.evaluation.conditions import warn_if_unprepared
from hdrgroup.evaluation.default_set import DefaultSet
from hdrgroup.evaluation.gates import WHOLE, Gate, read_gates
from hdrgroup.evaluation.report import write_report
from hdrgroup.evaluation.results import Result, Run
from hdrgroup.evaluation.splits import STATISTICS, SplitSettings
from hdrgroup.evaluation.truth import fingerprint
from hdrgroup.executors import INLINE, Executor
from hdrgroup.files import check_writable
from hdrgroup.fingerprints import SHIPPED_WEIGHTS, content_hash
from hdrgroup.groupers.pipeline import pipeline_grouper
from hdrgroup.groupers.program import program_grouper
from hdrgroup.grouping import Settings, Watcher

log = logging.getLogger(__name__)

Counting = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]


def uncounted(stage: str) -> AbstractContextManager[Callable[[int, int], None]]:
    return nullcontext(lambda done, total: None)


@dataclass(frozen=True)
class EvalSettings(Settings):
    """The pipeline's settings and the evaluator's, under the keys of `configs/eval.yaml`."""

    splits: SplitSettings = field(default_factory=SplitSettings)
    dataset: DefaultSet = field(default_factory=DefaultSet)
    pictured_misses: int = 300
    solution_seconds: float = 1800.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pictured_misses < 0:
            raise HdrGroupError("bad setting: pictured_misses must be 0 or more")
        if not self.solution_seconds > 0:
            raise HdrGroupError("bad setting: solution_seconds must be above 0")


def load_eval_config(overrides: Sequence[str] = ()) -> tuple[EvalSettings, tuple[Gate, ...]]:
    values = compose("eval", overrides)
    gates = read_gates(values.pop("gates", {}))
    return build(EvalSettings, values), gates


def evaluate(
    settings: EvalSettings,
    datasets: Sequence[Path],
    gates: Sequence[Gate] | Mapping[Path, Sequence[Gate]],
    out: Path,
    *,
    solution: Path | None = None,
    sealed: bool = False,
    whole_only: bool = False,
    page: bool = True,
    watcher: Watcher | None = None,
    counting: Counting = uncounted,
    executor: Executor = INLINE,
) -> Run:
    """Score every data set, and save the run in `out / run.id`.

    `gates` holds for all the data sets, or is given for each. With `whole_only` or `sealed`, no
    draws are made, so only gates on the whole set are checked.
    """
    started = datetime.now(UTC)
    run_id, (commit, dirty) = runs.new_id(started), _commit()
    whole_only = whole_only or sealed
    splits = replace(settings.splits, percents=()) if whole_only else settings.splits
    if solution:
        grouper = program_grouper(solution, settings.solution_seconds)
    else:
        grouper = pipeline_grouper(settings, watcher or Watcher(), executor)
    grouper_hash = content_hash(solution or Path(settings.weights or SHIPPED_WEIGHTS))

    targets: dict[str, Target] = {}
    for folder in dict.fromkeys(datasets):
        dataset = load_dataset(folder, "sealed" if sealed else "open")
        warn_if_unprepared(dataset)
        asked = gates[folder] if isinstance(gates, Mapping) else gates
        checked = [gate for gate in asked if gate.split == WHOLE or not whole_only]
        name = folder.resolve().name
        while name in targets:
            name += f"-{len(targets) + 1}"
        targets[name] = Target(name, dataset, fingerprint(dataset, content_hash), checked)
    if not targets:
        raise HdrGroupError("there is nothing to evaluate: name a data set")
    check_writable(out / run_id)

    found = []
    for target in targets.values():
        if sealed:
            uses, cap = record_use(target.dataset.folder, f"run {run_id}")
            log.warning("this is use %d of %d of the sealed part of %s", uses, cap, target.name)
        with counting("draws") as on_progress:
            found.append(assess(target, grouper, splits, on_progress))

    results = tuple(_veiled(each.result) if sealed else each.result for each in found)
    verdicts = [result.passed for result in results if result.passed is not None]
    run = Run(
        version=runs.FORMAT_VERSION,
        id=run_id,
        started=started.isoformat(timespec="seconds"),
        seconds=round((datetime.now(UTC) - started).total_seconds(), 2),
        commit=commit,
        dirty=dirty,
        grouper=str(solution or "hdrgroup"),
        grouper_hash=grouper_hash,
        config=as_values(replace(settings, splits=splits)),
        sealed=sealed,
        passed=all(verdicts) if verdicts else None,
        score=min(result.score for result in results),
        splits=_lowest(results),
        datasets=results,
    )
    if not sealed:
        runs.save_answers(out / run_id, found)
        if page:
            write_report(out / run_id, run, found, settings.pictured_misses)
    runs.save_run(out / run_id, run)
    return run


def _veiled(result: Result) -> Result:
    """The result without anything that tells which groups were missed."""
    return replace(result, raw=None, by_case={}, by_size={}, by_stage={}, places={}, missed=())


def _lowest(results: Sequence[Result]) -> dict[str, dict[str, float]]:
    return {
        name: {
            key: min(getattr(each.splits[name], key) for each in results if name in each.splits)
            for key in STATISTICS
        }
        for result in results
        for name in result.splits
    }


def _commit() -> tuple[str | None, bool]:
    """The commit of the checkout that this code runs from, and whether it has been edited."""
    root = Path(__file__).parents[2]
    if not (root / ".git").exists():
        return None, False

    def git(*words: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(root), *words]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()

    edited = git("status", "--porcelain", "--", "src", "configs")
    return git("rev-parse", "--verify", "--quiet", "HEAD") or None, bool(edited)
