"""The harness's part: it measures each candidate, and combines the winners. No agent is heard."""

import shutil
import sys
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.compare import Comparison, compare
from hdrgroup.evaluation.runs import load_run, new_id
from hdrgroup.goals.checks import run_check, run_child
from hdrgroup.goals.rounds.lab import Lab
from hdrgroup.goals.rounds.progress import Candidate
from hdrgroup.goals.rounds.repository import GitFailed, git
from hdrgroup.objectives.goal import Command, load_goal
from hdrgroup.objectives.measure import Outcome
from hdrgroup.objectives.records import Record, folder_of


def try_out(lab: Lab, candidate: Candidate, rival: Path) -> Candidate:
    """Measure it against the evaluation in `rival`. A fresh checkout has only what would land."""
    assert candidate.commit
    pins = lab.session.spec.pins
    with lab.repository.worktree("trial", candidate.commit) as folder:
        if not (tampered := pins.broken(folder)):
            candidate = _examine(lab, candidate, folder, rival)
            tampered = pins.broken(folder)  # again, as its code has run
    if not tampered:
        return lab.advance(candidate)
    shared = pins.broken(lab.objective.root)  # the data, which any worker may have changed
    why = f"protected files differ: {', '.join(tampered[:3])}"
    return lab.advance(candidate, stage="lost" if shared else "rejected", why=why, gains=())


def combine(lab: Lab) -> Candidate | None:
    """The best winner, with each other one that still gains on top of those before it."""
    winners = [each for each in lab.round.at("ahead", "kept") if not each.parts]
    if not winners:
        return None
    best, *others = sorted(winners, key=lambda each: -sum(gain.difference for gain in each.gains))
    for other in others:
        both = _joined(lab, best, other)
        if both and both.stage == "built":
            both = try_out(lab, both, lab.evaluation(best))
        if both and both.stage in ("ahead", "kept"):
            best = both
    _settle(lab, best)
    return lab.round.candidates[best.number]


def _settle(lab: Lab, best: Candidate) -> None:
    """Keep all that is in `best`. A winner that is left out may be tried again on top of it."""
    landed = {*best.parts, best.number}
    for each in lab.round.at("ahead"):
        if landed >= set(each.parts or [each.number]):
            lab.advance(each, stage="kept")
        else:
            tried = any(each.number in other.parts for other in lab.round.candidates.values())
            how = "not together with" if tried else "its patch conflicts with"
            lab.advance(each, stage="lost", why=f"{each.why}; but {how} what was kept")


def _joined(lab: Lab, best: Candidate, other: Candidate) -> Candidate | None:
    """A candidate with the changes of both, unless they conflict."""
    assert best.commit and other.commit
    parts, known = (*(best.parts or [best.number]), other.number), lab.round.candidates
    if made := next((each for each in known.values() if each.parts == parts), None):
        return made
    hypothesis = "Together: " + " + ".join(known[number].hypothesis for number in parts)
    with lab.repository.worktree("joined", best.commit) as folder:
        try:
            git(folder, "cherry-pick", "--no-commit", other.commit)
        except GitFailed:
            return None
        commit = lab.repository.commit(folder, lab.round.base, hypothesis)
    both = Candidate(len(known) + 1, hypothesis, new_id(datetime.now(UTC)), parts=parts)
    lab.repository.point(lab.branch(both), commit)
    return lab.advance(both, stage="built", commit=commit)


def _examine(lab: Lab, candidate: Candidate, folder: Path, rival: Path) -> Candidate:
    try:
        candidate = replace(candidate, record=_evaluate(lab, candidate, folder))
        gains = compare(load_run(rival), load_run(lab.evaluation(candidate)))
    except HdrGroupError as error:
        return replace(candidate, stage="lost", why=f"it cannot be scored: {error}")
    verdicts, why = {gain.verdict for gain in gains}, "; ".join(map(_in_words, gains))
    if "worse" in verdicts or "better" not in verdicts:
        return replace(candidate, stage="rejected", why=why, gains=gains)
    for line in _must_pass(lab):  # last, as tests are slow
        if not (outcome := run_check(lab.session, line, folder)).met:
            _require_on_the_branch(lab, line)
            why = f"{_failure(line, outcome)}; {why}"
            return replace(candidate, stage="rejected", why=why, gains=gains)
    return replace(candidate, stage="ahead", why=why, gains=gains)


def _evaluate(lab: Lab, candidate: Candidate, folder: Path) -> str:
    """Run it as an experiment, on the worktree's own code, and shelve that. Returns its id."""
    command = [sys.executable, "-P", "-m", "hdrgroup", "run", lab.objective.slug, "--again"]
    command += ["--json", f"--hypothesis={candidate.hypothesis}"]
    done = run_child(lab.session, [*command, "splits.percents=[]"], folder)  # the gates' draws
    if done.status != 0:
        raise HdrGroupError(done.complaint)
    try:
        name = msgspec.json.decode(done.output.rpartition("\n")[2], type=Record).id
    except msgspec.DecodeError as error:
        raise HdrGroupError("its evaluation printed no record") from error
    shelved = folder_of(lab.shelf, name)
    shelved.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(folder / folder_of(lab.relative, name), shelved)
    return name


def _must_pass(lab: Lab) -> list[str]:
    """The tests, and every command of the goal that holds on the branch."""
    assessed = lab.session.state.assessed
    assert assessed
    holding = {outcome.criterion for outcome in assessed.outcomes if outcome.met}
    commands = [each for each in load_goal(lab.objective).criteria if isinstance(each, Command)]
    commands += [Command(line) for aim in lab.session.aims() for line in aim.checks]
    held = [each.line for each in commands if str(each) in holding]
    return [*dict.fromkeys([*held, lab.settings.tests])]


def _require_on_the_branch(lab: Lab, line: str) -> None:
    """A check that fails without the candidate too must not be held against it."""
    with lab.repository.worktree("base", lab.round.base) as folder:
        if not (outcome := run_check(lab.session, line, folder)).met:
            raise HdrGroupError(
                f"even with no candidate, {_failure(line, outcome)}. "
                "Mend that, or name other tests: hdrgroup goal resume rounds.tests=COMMAND"
            )


def _failure(line: str, outcome: Outcome) -> str:
    return ": ".join([f"`{line}` fails", *(last[:200] for last in outcome.note.splitlines()[-1:])])


def _in_words(gain: Comparison) -> str:
    low, high = gain.interval
    return (
        f"{gain.verdict} on {gain.dataset}: {gain.before:.2%} to {gain.after:.2%}, "
        f"95% interval {low * 100:+.2f} to {high * 100:+.2f} points"
    )
