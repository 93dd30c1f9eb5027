"""Where an objective stands, from what is on record. Nothing here groups a photo."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path

from hdrgroup.evaluation.evaluate import load_eval_config
from hdrgroup.evaluation.runs import load_run
from hdrgroup.objectives.basis import OTHER_CODE
from hdrgroup.objectives.goal import Goal, ScoreCriterion, load_goal
from hdrgroup.objectives.jobs import Job, live_jobs
from hdrgroup.objectives.measure import Measurement, last_measured, metric_outcome, read_outcome
from hdrgroup.objectives.metrics import Metric
from hdrgroup.objectives.records import Record, folder_of, load_records, rank
from hdrgroup.objectives.staleness import staleness
from hdrgroup.objectives.workspace import Objective, read_page

Changed = tuple[str, ...]  # code, weights, or a path
STANDINGS = "unmet", "unmeasured", "stale", "met"


@dataclass(frozen=True)
class Status:
    objective: Objective
    goal: Goal
    outcomes: Sequence[Measurement]  # one for each of the goal's criteria
    outdated: dict[str, Changed]  # the stale ones among those, by criterion
    records: Sequence[Record]  # oldest first
    stale: dict[str, Changed]  # what has changed since each record, by id
    best: Record | None
    jobs: Sequence[Job]  # the live ones
    state: str  # the text of `current_state.md`

    @property
    def met(self) -> bool:
        """Whether there are criteria to compute, and all of them hold."""
        return bool(self.outcomes) and all(outcome.met for outcome in self.outcomes)

    def standing(self, outcome: Measurement) -> str:
        """One of STANDINGS. What held or failed on other code than today's is only stale."""
        if outcome.met is None:
            return "unmeasured"
        return "stale" if outcome.criterion in self.outdated else "met" if outcome.met else "unmet"

    @property
    def pressing(self) -> list[Measurement]:
        """The outcomes, with those that failed first and those that held last."""
        order = {False: 0, None: 1, True: 2}
        return sorted(self.outcomes, key=lambda each: order[each.met])

    @property
    def tally(self) -> str:
        counts = Counter(map(self.standing, self.outcomes))
        parts = [f"{counts[word]} {word}" for word in STANDINGS if counts[word]]
        total = f"{len(self.outcomes)} {'criterion' if len(self.outcomes) == 1 else 'criteria'}"
        return f"{total}: {', '.join(parts)}" if parts else "No criterion can be computed"

    @property
    def next(self) -> str:
        """The part of the state under its `Next` heading."""
        return self.section(r"(?:what(?: is|'s) )?next")

    def section(self, title: str) -> str:
        found = re.search(rf"^#+[ *]*{title}\b.*\n((?:(?!##? ).*\n?)*)", self.state, re.I | re.M)
        return found[1].strip() if found else ""


def load_status(objective: Objective, measured: Sequence[Measurement] | None = None) -> Status:
    """With no outcomes `measured` just now, those on record are shown."""
    goal, records = load_goal(objective), load_records(objective)
    stale = staleness(objective, records)
    finished = [
        record
        for record in rank(records, stale)
        if record.outcome == "finished" and not record.solution
    ]
    on_record = [] if measured is not None else [*_on_record(objective, goal, finished, stale)]
    outdated = {outcome.criterion: changed for outcome, changed in on_record if changed}
    if measured is None:
        measured = [_noted(outcome, changed) for outcome, changed in on_record]
    wanted = {Path(score.dataset) for score in goal.scores if score.dataset}
    best = min(  # scores compare only on the same data, so the goal's own comes first
        (record for record in finished if "score" in record.metrics and not record.sealed),
        key=lambda r: (bool(stale[r.id]), len(wanted - {*map(Path, r.data)}), bool(r.fitted)),
        default=None,
    )
    state = read_page(objective.state_file)
    jobs = live_jobs(objective)
    return Status(objective, goal, measured, outdated, records, stale, best, jobs, state)


def _noted(outcome: Measurement, changed: Changed) -> Measurement:
    notes = [outcome.note, f"stale: {', '.join(changed)}" if changed else ""]
    return replace(outcome, note="; ".join(filter(None, notes)))


def _on_record(
    objective: Objective, goal: Goal, ranked: Sequence[Record], stale: dict[str, Changed]
) -> Iterable[tuple[Measurement, Changed]]:
    """Each criterion's last check or best experiment, whichever is newer, and what has changed."""
    settings, _ = load_eval_config()
    load = cache(lambda name: load_run(folder_of(objective, name)))
    measured, since = last_measured(objective)
    checked = {outcome.criterion: outcome for outcome in measured}
    for criterion in goal.criteria:
        found = [checked.get(str(criterion), Measurement(str(criterion)))]
        if isinstance(criterion, ScoreCriterion):
            runs = (load(record.id) for record in ranked if not record.script)
            outcomes = (read_outcome(objective, criterion, run, settings) for run in runs)
            found += islice((outcome for outcome in outcomes if outcome.run), 1)
        elif isinstance(criterion, Metric):
            reports = (each for each in ranked if criterion.is_in(each))
            found += [metric_outcome(criterion, each.metrics, each.id) for each in reports]
        newest = max(found, key=lambda outcome: outcome.run or "")
        own = tuple(
            n for n in since if n != OTHER_CODE or not isinstance(criterion, ScoreCriterion)
        )
        yield newest, stale.get(newest.run, own) if newest.run else ()
