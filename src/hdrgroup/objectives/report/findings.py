"""The page's opening: each sweep and each other experiment, under what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from hdrgroup.objectives.records import Record
from hdrgroup.objectives.report.hypotheses import Tried
from hdrgroup.objectives.sweep.conclusion import Trials
from hdrgroup.objectives.wins import ShippedRuns
from hdrgroup.pages import counted

HEADINGS = {  # the words under each, in the order in which they are listed
    "What won": ("kept", "won"),
    "What lost or tied": ("rejected", "lost", "behind", "tied"),
    "What is undecided": ("ahead", "inconclusive", "not compared", "no result", "failed", "died"),
}


@dataclass(frozen=True)
class Conclusion:
    word: str  # a verdict on record comes before the scores
    hypothesis: str
    why: str
    anchor: str
    changed: Sequence[str]  # since it ran, which makes it stale


def findings(
    tried: Sequence[Tried], sweeps: Sequence[Trials], shipped: ShippedRuns
) -> dict[str, list[Conclusion]]:
    """By heading. A script's run, or a run of what ships, is listed only if it has a verdict."""

    def finding(
        hypothesis: str, anchor: str, run: Record | None, word: str, why: str
    ) -> Conclusion:
        if run and run.standing and run.outcome == "finished":
            word, why = run.standing, f"{why} Marked {run.standing}: {run.why}"
        return Conclusion(
            word, hypothesis, why, anchor, shipped.stale.get(run.id, ()) if run else ()
        )

    found = [
        finding(each.hypothesis, f"sweep-{each.name}", each.challenger, *each.result)
        for each in sweeps
    ]
    told = {sweep.challenger.id for sweep in sweeps if sweep.challenger}
    names = {sweep.name for sweep in sweeps}
    for record in (each.record for each in reversed(tried)):
        if record.sweep in names and (record.id in told or not record.verdict):
            continue
        result: tuple[str, str] = record.outcome, record.error or ""
        # A round's candidate that is not merged has its verdict, and no staleness.
        if record.outcome == "finished" and record.id in shipped.stale:
            result = shipped.result(record)
        found.append(finding(record.hypothesis, record.id, record, *result))
    return {
        heading: [each for word in words for each in found if each.word == word]
        for heading, words in HEADINGS.items()
    }


def passed_over(best: Record, records: Sequence[Record], shipped: ShippedRuns) -> list[str]:
    """Why each run that scores above the best one is not the best."""
    higher: dict[str, list[Record]] = {}
    for each in records:
        if each.outcome == "finished" and each.metrics.get("score", 0) > best.metrics["score"]:
            reasons = {
                "of another program": each.solution,
                "on photos that the weights were fitted on": each.fitted,
                "now stale": shipped.stale[each.id],
                "on other data": True,
            }
            higher.setdefault(next(why for why in reasons if reasons[why]), []).append(each)
    return [
        f"{counted(len(runs), 'run')} {why}, with up to {max(r.metrics['score'] for r in runs):.2%}"
        for why, runs in higher.items()
    ]
