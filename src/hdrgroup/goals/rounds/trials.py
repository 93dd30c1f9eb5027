"""The harness's part: it measures and judges each candidate. No agent is heard."""

import shutil
from dataclasses import replace
from pathlib import Path

import msgspec

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.compare import compare, holds_level, overall
from hdrgroup.evaluation.comparison import BETTER, INCONCLUSIVE, WORSE
from hdrgroup.evaluation.runs import load_run
from hdrgroup.goals.checks import run_check, run_hdrgroup
from hdrgroup.goals.rounds.context import RoundContext
from hdrgroup.goals.rounds.progress import Candidate, Stage
from hdrgroup.goals.rounds.savings import saving
from hdrgroup.objectives.goal import Command, load_goal
from hdrgroup.objectives.measure import Outcome
from hdrgroup.objectives.records import Record, folder_of


def try_out(
    context: RoundContext, candidate: Candidate, rival: Candidate | None = None
) -> Candidate:
    """Measure it against `rival`, or the base. A fresh checkout has only what would land."""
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


def _examine(
    context: RoundContext, candidate: Candidate, folder: Path, rival: Candidate | None
) -> Candidate:
    assert candidate.commit
    theirs = context.evaluation(rival) if rival else context.baseline
    base, saved = (rival and rival.commit) or context.round.base, ""
    try:
        candidate = replace(candidate, record=_evaluate(context, candidate, folder))
        gains = compare(load_run(theirs), load_run(context.evaluation(candidate)))
        if (outcome := overall(gains)) == INCONCLUSIVE and holds_level(gains):
            saved = saving(context, base, str(candidate.commit))
    except HdrGroupError as error:
        return _with_reasons(candidate, "lost", f"it cannot be scored: {error}")
    candidate = replace(candidate, gains=gains)
    reasons = [f"as accurate, with {saved}" if saved else "", *map(str, gains)]
    # Work that was cut short may win, and cannot refute its idea.
    failed: Stage = "inconclusive" if candidate.cut_short else "rejected"
    if outcome != BETTER and not saved:
        return _with_reasons(candidate, failed if outcome == WORSE else "inconclusive", *reasons)
    for line in _must_pass(context):  # last, as tests are slow
        if not (checked := run_check(context.session, line, folder)).met:
            _require_on_the_branch(context, line)
            return _with_reasons(candidate, failed, _failure(line, checked), *reasons)
    return _with_reasons(candidate, "ahead", *reasons)


def _with_reasons(candidate: Candidate, stage: Stage, *reasons: str) -> Candidate:
    why = "; ".join(filter(None, [candidate.cut_short, *reasons]))
    return replace(candidate, stage=stage, why=why)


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
