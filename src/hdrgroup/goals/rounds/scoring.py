"""Scores and confirms a commit on the goal's data sets and the suite, with its own code."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from hdrgroup import files
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.results import Result
from hdrgroup.evaluation.runs import load_run
from hdrgroup.goals.checks import ask
from hdrgroup.goals.rounds.context import RoundContext
from hdrgroup.goals.rounds.progress import Candidate
from hdrgroup.ids import new_id
from hdrgroup.objectives.records import folder_of

OTHERS = "others.json"  # beside a `run.json`: the results on the sets that have no gate


@dataclass(frozen=True)
class _Others:
    datasets: tuple[Result, ...]


def score_candidate(context: RoundContext, candidate: Candidate, folder: Path) -> str:
    """Run it as an experiment in its worktree, and archive that. Returns the record's id."""
    name = new_id()
    words = ["trial", name, candidate.hypothesis.replace("\0", ""), *_others(context)]
    found = ask(context.session, folder, context.relative, words, tuple[Result, ...])
    archived = folder_of(context.archive, name)
    archived.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(folder / folder_of(context.relative, name), archived)
    files.save(archived / OTHERS, _Others(found))
    return name


def baseline_results(context: RoundContext) -> tuple[Result, ...]:
    """The branch is scored on the other sets once in a round."""
    if not (context.baseline / OTHERS).exists() and (others := _others(context)):
        root, words = context.objective.root, ["whole", *others]
        found = ask(context.session, root, context.relative, words, tuple[Result, ...])
        files.save(context.baseline / OTHERS, _Others(found))
    return results_in(context.baseline)


def results_in(evaluation: Path) -> tuple[Result, ...]:
    path = evaluation / OTHERS
    others = files.load(path, _Others, "delete it").datasets if path.exists() else ()
    return *load_run(evaluation).datasets, *others


def unconfirmed(context: RoundContext, folder: Path) -> str:
    """Why a worktree's image does not give the groups that were scored. Empty if it does."""
    words = ["confirm", *map(str, context.held)]
    try:
        ask(context.session, folder, context.relative, words, object)
    except HdrGroupError as error:
        return str(error).removeprefix("error: ")
    return ""


def _others(context: RoundContext) -> list[str]:
    gated = load_run(context.baseline).datasets
    known = {(context.objective.root / each.folder).resolve() for each in gated}
    return [str(folder) for folder in context.held if folder.resolve() not in known]
