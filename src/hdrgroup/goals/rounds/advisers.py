"""The roles that look and advise. One that fails is left out, and the round goes on."""

from collections.abc import Sequence
from contextlib import suppress

from hdrgroup.agents.agent import TurnFailed
from hdrgroup.goals.rounds import tasks
from hdrgroup.goals.rounds.lab import Lab
from hdrgroup.goals.rounds.planning import LONGEST_TEXT, one_line
from hdrgroup.goals.rounds.progress import Advised, Candidate
from hdrgroup.goals.rounds.roles import ask, ask_for

TRIAGE, SYNTHESIS = "triage", "synthesis"


def review(lab: Lab) -> None:
    def look(candidate: Candidate) -> None:
        task, speaker = tasks.for_reviewer(lab, candidate), f"reviewer {candidate.number}"
        _consult(lab, speaker, task, candidate.commit or lab.round.base, [candidate])

    missing = [each for each in _measured(lab) if (lab.evaluation(each) / "sheets").is_dir()]
    lab.together(look, [each for each in missing if not each.parts])


def triage(lab: Lab) -> None:
    """It may veto a winner, and cannot make one. If it fails, every failure is researched."""
    if TRIAGE in lab.round.advice:
        return
    failed = lab.round.at("rejected")
    found = tasks.Triage("", {}, [f"Why did candidate {each.number} fail?" for each in failed])
    with suppress(TurnFailed), lab.desk(TRIAGE, lab.round.base, _measured(lab)) as folder:
        found = ask_for(lab.session, TRIAGE, folder, tasks.for_triage(lab), tasks.Triage)
    for each in lab.round.at("ahead"):
        if veto := one_line(found.vetoes.get(each.number, "")):
            lab.advance(each, stage="rejected", why=f"triage vetoed it: {veto}; {each.why}")
    questions = [*filter(None, map(one_line, found.questions))][: lab.settings.hypotheses]
    lab.session.record(Advised(TRIAGE, found.comparison[:LONGEST_TEXT], tuple(questions)))


def research(lab: Lab) -> None:
    def dig(numbered: tuple[str, str]) -> None:
        _consult(lab, *numbered, lab.round.base, _measured(lab))

    questions = enumerate(lab.round.advice[TRIAGE].items, 1)
    asked = [
        (f"researcher {number}", tasks.for_researcher(lab, text)) for number, text in questions
    ]
    lab.together(dig, asked)


def synthesise(lab: Lab, commit: str) -> Advised:
    if SYNTHESIS not in lab.round.advice:
        found, task = tasks.Synthesis(""), tasks.for_synthesis(lab)
        with suppress(TurnFailed), lab.desk(SYNTHESIS, commit, _measured(lab)) as folder:
            found = ask_for(lab.session, SYNTHESIS, folder, task, tasks.Synthesis)
        proposals = tuple(filter(None, map(one_line, found.next)))
        lab.session.record(Advised(SYNTHESIS, found.state.strip(), proposals))
    return lab.round.advice[SYNTHESIS]


def _consult(lab: Lab, speaker: str, task: str, commit: str, shown: Sequence[Candidate]) -> None:
    if speaker not in lab.round.advice:
        answer = ""
        with suppress(TurnFailed), lab.desk(speaker, commit, shown) as folder:
            answer = ask(lab.session, speaker, folder, task)
        lab.session.record(Advised(speaker, answer[-LONGEST_TEXT:].strip()))


def _measured(lab: Lab) -> list[Candidate]:
    return [each for each in lab.round.candidates.values() if each.gains]
