"""Decides whether the goal is met. Nothing that the agent says is heard here."""

from collections.abc import Sequence

from hdrgroup.goals import events
from hdrgroup.goals.checks import measure, run_check
from hdrgroup.goals.judge import Ruling, Verdict, rule
from hdrgroup.goals.session import Session
from hdrgroup.objectives.brief import outcome_line
from hdrgroup.objectives.goal import load_goal
from hdrgroup.objectives.measure import Outcome
from hdrgroup.redaction import redact

JUDGE = "judge"


def assess(session: Session) -> events.Assessed:
    """Check the protected files, then the gates and commands, the prose, and last the seals."""
    run, spec, turn = session.run, session.spec, session.state.turns
    snapshot = run.snapshots.take()
    files = len(run.snapshots.changed(spec.snapshot, snapshot))
    if not (tampered := spec.pins.broken(run.workspace)):
        outcomes, prose, ruling = _examine(session, snapshot)
        tampered = spec.pins.broken(run.workspace)  # again, as measuring ran the agent's code
    if tampered:
        more = f" (and {len(tampered) - 3} more)" if tampered[3:] else ""
        reason = f"protected files differ, so no result counts: {', '.join(tampered[:3])}{more}"
        found = events.Assessed(turn, snapshot, files, "failed", reason, tampered=tuple(tampered))
    else:
        verdict, reason = _verdict(outcomes, prose, ruling)
        found = events.Assessed(turn, snapshot, files, verdict, reason, outcomes, prose, ruling)
    session.record(found)
    return found


def case(prose: Sequence[str], outcomes: Sequence[Outcome], diff: str, most: int) -> str:
    """All that a judge is shown. Small models heed the end best, so the criteria come last."""
    cut = f"\n[{len(diff) - most:,} more characters are left out]" if len(diff) > most else ""
    parts = {
        "Measured results": "\n".join(map(outcome_line, outcomes)) or "None.",
        "Diff": redact(diff)[:most] + cut or "Nothing has changed.",
        "Criteria to judge": "\n".join(f"- {text}" for text in prose),
    }
    return redact("\n\n".join(f"# {title}\n{text}" for title, text in parts.items()))


def _examine(
    session: Session, snapshot: str
) -> tuple[tuple[Outcome, ...], tuple[str, ...], Ruling | None]:
    workspace, objective, aims = session.run.workspace, session.run.objective, session.aims()
    goal = load_goal(objective) if objective else None
    prose = (*(goal.prose if goal else ()), *(aim.text for aim in aims if not aim.checks))
    sealed = {str(score) for score in goal.scores if score.sealed} if goal else set()

    measured = measure(session, workspace)
    checked = [run_check(session, line, workspace) for aim in aims for line in aim.checks]
    opened = [each for each in measured + checked if each.criterion not in sealed]
    ruling = _judge(session, prose, opened, snapshot) if prose and session.state.turns else None
    if sealed and _verdict(opened, prose, ruling)[0] == "satisfied":
        measured = _open_seals(session, measured, sealed, snapshot)
    return (*measured, *checked), prose, ruling


def _open_seals(
    session: Session, measured: list[Outcome], sealed: set[str], snapshot: str
) -> list[Outcome]:
    """A sealed part has few uses, so none is spent on files that have just failed it."""
    last = session.state.assessed
    known = {each.criterion: each for each in last.outcomes} if last else {}
    failed = any(known[name].met is False for name in sealed & known.keys())
    if last and last.snapshot == snapshot and failed:
        return [known[each.criterion] if each.criterion in sealed else each for each in measured]
    return measure(session, session.run.workspace, sealed=True)


def _judge(
    session: Session, prose: Sequence[str], outcomes: Sequence[Outcome], snapshot: str
) -> Ruling:
    settings, state = session.settings, session.state
    diff = session.run.snapshots.diff(session.spec.snapshot, snapshot)
    shown = case(prose, outcomes, diff, settings.judge_diff_characters)
    executors = {*settings.authors, *(each.model for each in state.conversations.values())}
    ruling = rule(settings.judges, shown, executors, settings.judge_seconds, session.check_stop)
    if ruling.usage:
        session.record(events.Spent(state.turns, JUDGE, ruling.usage))
    return ruling


def _verdict(
    outcomes: Sequence[Outcome], prose: Sequence[str], ruling: Ruling | None
) -> tuple[Verdict, str]:
    if ruling and ruling.verdict == "failed":
        return "failed", f"{ruling.model} ruled that it cannot be met: {ruling.reason}"
    if unmet := sum(not outcome.met for outcome in outcomes):
        return "continue", f"{len(outcomes) - unmet} of {len(outcomes)} gates and checks hold"
    if ruling:
        return ruling.verdict, f"{ruling.model}: {ruling.reason}" if ruling.model else ruling.reason
    if prose:
        return "continue", "there is no work to judge yet"
    return "satisfied", "every gate and check holds"
