"""One round, as a step of the goal loop. Each part skips what the ledger shows to be done."""

from functools import partial

from hdrgroup.goals.rounds.advisers import research, review, synthesise, triage
from hdrgroup.goals.rounds.branch import branch_of, candidate_branch
from hdrgroup.goals.rounds.lab import Lab
from hdrgroup.goals.rounds.landing import land, shelve
from hdrgroup.goals.rounds.planning import build, plan
from hdrgroup.goals.rounds.progress import RoundEnded
from hdrgroup.goals.rounds.repository import head
from hdrgroup.goals.rounds.trials import combine, try_out
from hdrgroup.goals.session import Session


def one_round(session: Session) -> None:
    """Once a budget is spent no agent is called, but what was built is still judged and landed."""
    lab = Lab(session)
    if not session.state.rounds or lab.round.ended:
        plan(lab)
    if not lab.round.candidates:
        outcome = "the planner gave no hypothesis that is not refuted"
    elif lab.round.base != head(lab.objective.root):
        outcome = "given up, as the branch has moved since it began"
        shelve(lab)
    else:
        outcome = _carry_out(lab)
    session.record(RoundEnded(lab.round.number, session.state.turns, outcome))
    lab.repository.delete_branches(candidate_branch(session.run, "*"))


def _carry_out(lab: Lab) -> str:
    lab.together(partial(build, lab), lab.round.at("planned"))
    for candidate in lab.round.at("built"):  # one at a time, as each uses the whole machine
        if not candidate.parts:
            try_out(lab, candidate, lab.baseline)
    if lab.settings.review:
        review(lab)
    triage(lab)
    if lab.settings.research:
        research(lab)
    winner = combine(lab)
    commit = (winner and winner.commit) or lab.round.base
    land(lab, commit, shelve(lab), synthesise(lab, commit))
    branch = branch_of(lab.objective.slug)
    return f"candidate {winner.number} landed on {branch}" if winner else "nothing was kept"
