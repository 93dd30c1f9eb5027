"""Where an objective stands, from what is on record. Nothing here groups a photo."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from hdrgroup.evaluation.evaluate import load_eval_config
from hdrgroup.evaluation.runs import load_run
from hdrgroup.objectives.goal import Goal, Score, load_goal
from hdrgroup.objectives.jobs import Job, live_jobs
from hdrgroup.objectives.measure import Outcome, last_measured, metric_outcome, read_outcome
from hdrgroup.objectives.metrics import Metric
from hdrgroup.objectives.records import Record, folder_of, load_records, rank, staleness
from hdrgroup.objectives.workspace import Objective, read_page


@dataclass(frozen=True)
class Status:
    objective: Objective
    goal: Goal
    outcomes: Sequence[Outcome]  # one for each of the goal's criteria
    records: Sequence[Record]  # oldest first
    stale: dict[str, tuple[str, ...]]  # what has changed since each record, by id
    best: Record | None
    jobs: Sequence[Job]  # the live ones
    state: str  # the text of `current_state.md`

    @property
    def met(self) -> bool:
        """Whether there are criteria to compute, and all of them hold."""
        return bool(self.outcomes) and all(outcome.met for outcome in self.outcomes)

    @property
    def next(self) -> str:
        """The part of the state under its `Next` heading."""
        return self.section(r"(?:what(?: is|'s) )?next")

    def section(self, title: str) -> str:
        found = re.search(rf"^#+[ *]*{title}\b.*\n((?:(?!##? ).*\n?)*)", self.state, re.I | re.M)
        return found[1].strip() if found else ""


def load_status(objective: Objective, measured: Sequence[Outcome] | None = None) -> Status:
    """With no outcomes `measured` just now, those on record are shown."""
    goal, records = load_goal(objective), load_records(objective)
    stale = staleness(objective, records)
    finished = [
        record
        for record in rank(records, stale)
        if record.outcome == "finished" and not record.solution
    ]
    if measured is None:
        measured = [
            replace(
                outcome,
                note="; ".join(filter(None, [outcome.note, f"stale: {', '.join(changed)}"])),
            )
            if (changed := stale.get(outcome.run or ""))
            else outcome
            for outcome in _on_record(objective, goal, finished)
        ]
    best = next(
        (record for record in finished if "score" in record.metrics and not record.sealed), None
    )
    state = read_page(objective.state_file)
    return Status(objective, goal, measured, records, stale, best, live_jobs(objective), state)


def _on_record(objective: Objective, goal: Goal, ranked: Sequence[Record]) -> Iterable[Outcome]:
    """For each criterion, the newer of its last check and its best experiment."""
    settings, _ = load_eval_config()
    load = cache(lambda name: load_run(folder_of(objective, name)))
    checked = {outcome.criterion: outcome for outcome in last_measured(objective)}
    for criterion in goal.criteria:
        found = [checked.get(str(criterion), Outcome(str(criterion)))]
        if isinstance(criterion, Score):
            runs = (load(record.id) for record in ranked if not record.script)
            outcomes = (read_outcome(objective, criterion, run, settings) for run in runs)
            found += islice((outcome for outcome in outcomes if outcome.run), 1)
        elif isinstance(criterion, Metric):
            reports = (each for each in ranked if criterion.is_in(each))
            found += [metric_outcome(criterion, each.metrics, each.id) for each in reports]
        yield max(found, key=lambda outcome: outcome.run or "")
