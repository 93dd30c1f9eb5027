"""The harness's part: it measures each candidate, and combines the winners. No agent is heard."""

import shutil
from dataclasses import replace
from pathlib import Path

import msgspec

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.compare import compare
from hdrgroup.evaluation.runs import load_run
from hdrgroup.git import GitFailed, git
from hdrgroup.goals.checks import run_check, run_hdrgroup
from hdrgroup.goals.rounds.context import RoundContext
from hdrgroup.goals.rounds.progress import Candidate
from hdrgroup.ids import new_id
from hdrgroup.objectives.goal import Command, load_goal
from hdrgroup.objectives.measure import Outcome
from hdrgroup.objectives.records import Record, folder_of


def try_out(context: RoundContext, candidate: Candidate, rival: Path) -> Candidate:
    """Measure it against the evaluation in `rival`. A fresh checkout has only what would land."""
    assert candidate.commit
    pins = context.session.spec.pins
    with context.repository.worktree("trial", candidate.commit) as folder:
        if not (tampered := pins.broken(folder)):
            candidate = _examine(context, candidate, folder, rival)
            tampered = pins.broken(folder)  # again, as its code has run
    if not tampered:
        return context.advance(candidate)
    shared = pins.broken(context.objective.root)  # the data, which any worker may have changed
    why = f"protected files differ: {', '.join(tampered[:3])}"
    return context.advance(candidate, stage="lost" if shared else "rejected", why=why, gains=())


def combine(context: RoundContext) -> Candidate | None:
    """The best winner, with each other one that still gains on top of those before it."""
    winners = [each for each in context.round.at("ahead", "kept") if not each.parts]
    if not winners:
        return None
    best, *others = sorted(winners, key=lambda each: -sum(gain.difference for gain in each.gains))
    for other in others:
        both = _joined(context, best, other)
        if both and both.stage == "built":
            both = try_out(context, both, context.evaluation(best))
        if both and both.stage in ("ahead", "kept"):
            best = both
    _settle(context, best)
    return context.round.candidates[best.number]


def _settle(context: RoundContext, best: Candidate) -> None:
    """Keep all that is in `best`. A winner that is left out may be tried again on top of it."""
    landed = {*best.parts, best.number}
    for each in context.round.at("ahead"):
        if landed >= set(each.parts or [each.number]):
            context.advance(each, stage="kept")
        else:
            tried = any(each.number in other.parts for other in context.round.candidates.values())
            how = "not together with" if tried else "its patch conflicts with"
            context.advance(each, stage="lost", why=f"{each.why}; but {how} what was kept")


def _joined(context: RoundContext, best: Candidate, other: Candidate) -> Candidate | None:
    """A candidate with the changes of both, unless they conflict."""
    assert best.commit and other.commit
    parts, known = (*(best.parts or [best.number]), other.number), context.round.candidates
    if made := next((each for each in known.values() if each.parts == parts), None):
        return made
    hypothesis = "Together: " + " + ".join(known[number].hypothesis for number in parts)
    with context.repository.worktree("joined", best.commit) as folder:
        try:
            git(folder, "cherry-pick", "--no-commit", other.commit)
        except GitFailed:
            return None
        commit = context.repository.commit(folder, context.round.base, hypothesis)
    both = Candidate(len(known) + 1, hypothesis, new_id(), parts=parts)
    context.repository.point(context.branch(both), commit)
    return context.advance(both, stage="built", commit=commit)


def _examine(context: RoundContext, candidate: Candidate, folder: Path, rival: Path) -> Candidate:
    try:
        candidate = replace(candidate, record=_evaluate(context, candidate, folder))
        gains = compare(load_run(rival), load_run(context.evaluation(candidate)))
    except HdrGroupError as error:
        return replace(candidate, stage="lost", why=f"it cannot be scored: {error}")
    verdicts, why = {gain.verdict for gain in gains}, "; ".join(map(str, gains))
    if "worse" in verdicts or "better" not in verdicts:
        return replace(candidate, stage="rejected", why=why, gains=gains)
    for line in _must_pass(context):  # last, as tests are slow
        if not (outcome := run_check(context.session, line, folder)).met:
            _require_on_the_branch(context, line)
            why = f"{_failure(line, outcome)}; {why}"
            return replace(candidate, stage="rejected", why=why, gains=gains)
    return replace(candidate, stage="ahead", why=why, gains=gains)


def _evaluate(context: RoundContext, candidate: Candidate, folder: Path) -> str:
    """Run it as an experiment, on the worktree's own code, and archive that. Returns its id."""
    command = [
        "run",
        context.objective.slug,
        "--again",
        "--json",
        f"--hypothesis={candidate.hypothesis}",
    ]
    done = run_hdrgroup(
        context.session, [*command, "splits.percents=[]"], folder
    )  # the gates' draws
    if done.status != 0:
        raise HdrGroupError(done.complaint)
    try:
        name = msgspec.json.decode(done.output.rpartition("\n")[2], type=Record).id
    except msgspec.DecodeError as error:
        raise HdrGroupError("its evaluation printed no record") from error
    archived = folder_of(context.archive, name)
    archived.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(folder / folder_of(context.relative, name), archived)
    return name


def _must_pass(context: RoundContext) -> list[str]:
    """The tests, and every command of the goal that holds on the branch."""
    assessed = context.session.state.assessed
    assert assessed
    holding = {outcome.criterion for outcome in assessed.outcomes if outcome.met}
    commands = [each for each in load_goal(context.objective).criteria if isinstance(each, Command)]
    commands += [Command(line) for aim in context.session.aims() for line in aim.checks]
    held = [each.line for each in commands if str(each) in holding]
    return [*dict.fromkeys([*held, context.settings.tests])]


def _require_on_the_branch(context: RoundContext, line: str) -> None:
    """A check that fails without the candidate too must not be held against it."""
    with context.repository.worktree("base", context.round.base) as folder:
        if not (outcome := run_check(context.session, line, folder)).met:
            raise HdrGroupError(
                f"even with no candidate, {_failure(line, outcome)}. "
                "Mend that, or name other tests: hdrgroup goal resume rounds.tests=COMMAND"
            )


def _failure(line: str, outcome: Outcome) -> str:
    return ": ".join([f"`{line}` fails", *(last[:200] for last in outcome.note.splitlines()[-1:])])
