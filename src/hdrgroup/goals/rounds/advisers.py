"""The roles that look and advise. One that fails is left out, and the round goes on."""

from collections.abc import Sequence
from contextlib import suppress

from hdrgroup.agents.agent import TurnFailed
from hdrgroup.goals.rounds import tasks
from hdrgroup.goals.rounds.context import RoundContext
from hdrgroup.goals.rounds.planning import LONGEST_TEXT, one_line
from hdrgroup.goals.rounds.progress import Advised, Candidate
from hdrgroup.goals.rounds.roles import ask, ask_for

TRIAGE, SYNTHESIS = "triage", "synthesis"


def review(context: RoundContext) -> None:
    def look(candidate: Candidate) -> None:
        task, speaker = tasks.for_reviewer(context, candidate), f"reviewer {candidate.number}"
        _consult(context, speaker, task, candidate.commit or context.round.base, [candidate])

    missing = [
        each for each in _measured(context) if (context.evaluation(each) / "sheets").is_dir()
    ]
    context.together(look, [each for each in missing if not each.parts])


def triage(context: RoundContext) -> None:
    """It may veto a winner, and cannot make one. If it fails, every failure is researched."""
    if TRIAGE in context.round.advice:
        return
    failed = context.round.at("rejected")
    found = tasks.Triage("", {}, [f"Why did candidate {each.number} fail?" for each in failed])
    with (
        suppress(TurnFailed),
        context.worktree(TRIAGE, context.round.base, _measured(context)) as folder,
    ):
        found = ask_for(context.session, TRIAGE, folder, tasks.for_triage(context), tasks.Triage)
    for each in context.round.at("ahead"):
        if veto := one_line(found.vetoes.get(each.number, "")):
            context.advance(each, stage="rejected", why=f"triage vetoed it: {veto}; {each.why}")
    questions = [*filter(None, map(one_line, found.questions))][: context.settings.hypotheses]
    context.session.record(Advised(TRIAGE, found.comparison[:LONGEST_TEXT], tuple(questions)))


def research(context: RoundContext) -> None:
    def dig(numbered: tuple[str, str]) -> None:
        _consult(context, *numbered, context.round.base, _measured(context))

    questions = enumerate(context.round.advice[TRIAGE].items, 1)
    asked = [
        (f"researcher {number}", tasks.for_researcher(context, text)) for number, text in questions
    ]
    context.together(dig, asked)


def synthesise(context: RoundContext, commit: str) -> Advised:
    if SYNTHESIS not in context.round.advice:
        found, task = tasks.Synthesis(""), tasks.for_synthesis(context)
        with (
            suppress(TurnFailed),
            context.worktree(SYNTHESIS, commit, _measured(context)) as folder,
        ):
            found = ask_for(context.session, SYNTHESIS, folder, task, tasks.Synthesis)
        proposals = tuple(filter(None, map(one_line, found.next)))
        context.session.record(Advised(SYNTHESIS, found.state.strip(), proposals))
    return context.round.advice[SYNTHESIS]


def _consult(
    context: RoundContext, speaker: str, task: str, commit: str, shown: Sequence[Candidate]
) -> None:
    if speaker not in context.round.advice:
        answer = ""
        with suppress(TurnFailed), context.worktree(speaker, commit, shown) as folder:
            answer = ask(context.session, speaker, folder, task)
        context.session.record(Advised(speaker, answer[-LONGEST_TEXT:].strip()))


def _measured(context: RoundContext) -> list[Candidate]:
    return [each for each in context.round.candidates.values() if each.gains]
