"""The first two steps of a round: a planner picks hypotheses, and workers build them."""

import re

from hdrgroup.agents.agent import TurnFailed
from hdrgroup.git import GitFailed, head
from hdrgroup.goals.rounds import tasks
from hdrgroup.goals.rounds.context import RoundContext
from hdrgroup.goals.rounds.progress import Candidate, RoundStarted
from hdrgroup.goals.rounds.roles import ask, ask_for
from hdrgroup.ids import new_id
from hdrgroup.objectives.records import load_records
from hdrgroup.objectives.workspace import Objective

LONGEST_HYPOTHESIS, LONGEST_TEXT = 400, 4000


def plan(context: RoundContext) -> None:
    """Start a round, with no candidate if the planner fails. What is refuted is dropped."""
    base = head(context.objective.root)
    homes = Objective(context.objective.slug, context.repository.root), context.objective
    by_id = {record.id: record for home in homes for record in load_records(home)}
    records = [by_id[name] for name in sorted(by_id)]
    seen = {"", *(_words(each.hypothesis) for each in records if each.verdict == "rejected")}
    candidates: list[Candidate] = []
    try:
        with context.worktree("planner", base) as folder:
            task = tasks.for_planner(context, records)
            ideas = ask_for(context.session, "planner", folder, task, tasks.Ideas).hypotheses
    except TurnFailed:
        ideas = []
    for idea in ideas:
        hypothesis = one_line(idea.hypothesis)
        if _words(hypothesis) not in seen and len(candidates) < context.settings.hypotheses:
            seen.add(_words(hypothesis))
            number, record = len(candidates) + 1, new_id()
            candidates.append(Candidate(number, hypothesis, record, idea.plan[:LONGEST_TEXT]))
    context.session.record(
        RoundStarted(len(context.session.state.rounds) + 1, base, tuple(candidates))
    )


def build(context: RoundContext, candidate: Candidate) -> None:
    """Whatever a worker does wrong costs only its own candidate, whose patch is kept."""
    speaker, branch, base = (
        f"worker {candidate.number}",
        context.branch(candidate),
        context.round.base,
    )
    answer, fault, commit = "", "", base
    context.repository.point(branch, base)
    with context.worktree(speaker, branch) as folder:
        try:
            answer = ask(context.session, speaker, folder, tasks.for_worker(context, candidate))
        except TurnFailed as error:
            fault = f"its worker was cut short: {error}"
        try:
            ours = context.relative.state_file, context.relative.artifacts
            commit = context.repository.commit(folder, base, candidate.hypothesis, but=ours)
        except GitFailed as error:
            fault = f"its worker wrecked its worktree: {error}"
    context.repository.point(branch, commit)
    fault = fault or ("its worker changed nothing" if commit == base else "")
    context.advance(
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
