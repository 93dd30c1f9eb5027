"""The first two steps of a round: a planner picks hypotheses, and workers build them."""

import re
from datetime import UTC, datetime

from hdrgroup.agents.agent import TurnFailed
from hdrgroup.evaluation.runs import new_id
from hdrgroup.goals.rounds import tasks
from hdrgroup.goals.rounds.lab import Lab
from hdrgroup.goals.rounds.progress import Candidate, RoundStarted
from hdrgroup.goals.rounds.repository import GitFailed, head
from hdrgroup.goals.rounds.roles import ask, ask_for
from hdrgroup.objectives.records import load_records
from hdrgroup.objectives.workspace import Objective

LONGEST_HYPOTHESIS, LONGEST_TEXT = 400, 4000


def plan(lab: Lab) -> None:
    """Start a round, with no candidate if the planner fails. What is refuted is dropped."""
    base = head(lab.objective.root)
    homes = Objective(lab.objective.slug, lab.repository.root), lab.objective
    by_id = {record.id: record for home in homes for record in load_records(home)}
    records = [by_id[name] for name in sorted(by_id)]
    seen = {"", *(_words(each.hypothesis) for each in records if each.verdict == "rejected")}
    candidates: list[Candidate] = []
    try:
        with lab.desk("planner", base) as folder:
            task = tasks.for_planner(lab, records)
            ideas = ask_for(lab.session, "planner", folder, task, tasks.Ideas).hypotheses
    except TurnFailed:
        ideas = []
    for idea in ideas:
        hypothesis = one_line(idea.hypothesis)
        if _words(hypothesis) not in seen and len(candidates) < lab.settings.hypotheses:
            seen.add(_words(hypothesis))
            number, record = len(candidates) + 1, new_id(datetime.now(UTC))
            candidates.append(Candidate(number, hypothesis, record, idea.plan[:LONGEST_TEXT]))
    lab.session.record(RoundStarted(len(lab.session.state.rounds) + 1, base, tuple(candidates)))


def build(lab: Lab, candidate: Candidate) -> None:
    """Whatever a worker does wrong costs only its own candidate, whose patch is kept."""
    speaker, branch, base = f"worker {candidate.number}", lab.branch(candidate), lab.round.base
    answer, fault, commit = "", "", base
    lab.repository.point(branch, base)
    with lab.desk(speaker, branch) as folder:
        try:
            answer = ask(lab.session, speaker, folder, tasks.for_worker(lab, candidate))
        except TurnFailed as error:
            fault = f"its worker was cut short: {error}"
        try:
            ours = lab.relative.state_file, lab.relative.artifacts
            commit = lab.repository.commit(folder, base, candidate.hypothesis, but=ours)
        except GitFailed as error:
            fault = f"its worker wrecked its worktree: {error}"
    lab.repository.point(branch, commit)
    fault = fault or ("its worker changed nothing" if commit == base else "")
    lab.advance(
        candidate,
        stage="lost" if fault else "built",
        why=fault,
        commit=None if commit == base else commit,
        answer=answer[-LONGEST_TEXT:],
    )


def one_line(text: str) -> str:
    """An agent's words, fit for a list or a commit's subject."""
    return "".join(filter(str.isprintable, " ".join(text.split())))[:LONGEST_HYPOTHESIS]


def _words(hypothesis: str) -> str:
    return re.sub(r"\s+", " ", hypothesis.casefold()).strip(" .!")
