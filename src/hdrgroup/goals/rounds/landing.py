"""Puts a round's winner, its experiments and the new state on the objective's branch."""

import re
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from hdrgroup import files
from hdrgroup.evaluation import runs
from hdrgroup.goals.rounds.lab import Lab
from hdrgroup.goals.rounds.progress import Advised, Candidate
from hdrgroup.goals.rounds.repository import git
from hdrgroup.objectives import records
from hdrgroup.objectives.provenance import save_patch
from hdrgroup.objectives.recording import for_the_record
from hdrgroup.objectives.records import Record, find_record, folder_of, save_record
from hdrgroup.objectives.redaction import redact
from hdrgroup.objectives.workspace import read_page


def shelve(lab: Lab) -> list[Path]:
    """Record each candidate as an experiment. Returns the files for git, from the shelf's root."""
    known = {each.record for one in lab.session.state.rounds for each in one.candidates.values()}
    for folder in lab.shelf.artifacts.glob("runs/*"):
        if folder.name not in known:  # its trial was cut short, and has been repeated
            shutil.rmtree(folder)
    saved = []
    for candidate in lab.round.candidates.values():
        record = _record(lab, candidate)
        save_record(lab.shelf, record)
        saved += [folder_of(lab.shelf, record.id) / name for name in (records.RECORD, runs.RECORD)]
        saved += [lab.shelf.artifacts / record.diff] if record.diff else []
    return [path.relative_to(lab.shelf.root) for path in saved if path.exists()]


def land(lab: Lab, commit: str, shelved: list[Path], synthesis: Advised) -> None:
    """The branch moves once, to `commit` and one more on top of it, so a crash leaves no half."""
    with lab.repository.worktree("landing", commit) as folder:
        for path in shelved:
            files.write_bytes(folder / path, (lab.shelf.root / path).read_bytes())
        files.write_text(folder / lab.relative.state_file, _state(lab, synthesis))
        message = f"Record round {lab.round.number} of {lab.objective.slug}\n\n{_outcomes(lab)}"
        landed = lab.repository.commit(folder, commit, message)
    git(lab.objective.root, "reset", "--hard")  # what the checks may have changed
    git(lab.objective.root, "merge", "--ff-only", landed)


def _record(lab: Lab, candidate: Candidate) -> Record:
    why, base, stage = for_the_record(candidate.why), lab.round.base, candidate.stage
    if (lab.evaluation(candidate) / runs.RECORD).exists():
        record = find_record(lab.shelf, candidate.record)
    else:
        record = Record(
            id=candidate.record,
            hypothesis=candidate.hypothesis,
            outcome="failed",
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            device="",
            code="",
            weights="",
            data={},
            config=runs.load_run(lab.baseline).config,
        )
    patch = lab.repository.patch(base, candidate.commit, "--binary") if candidate.commit else ""
    return replace(
        record,
        verdict=stage if stage == "kept" or stage == "rejected" else None,
        why=why,
        error=why if stage == "lost" and record.outcome == "failed" else None,
        arguments=(),
        commit=base,
        diff=save_patch(lab.shelf, patch.encode(errors="surrogateescape")),
    )


def _state(lab: Lab, synthesis: Advised) -> str:
    """The synthesis's page, or else the old one, with the outcomes as the harness found them."""
    page = synthesis.text or read_page(lab.objective.state_file)
    proposals = [f"{number}. {text}" for number, text in enumerate(synthesis.items, 1)]
    for title, text in {"Next": "\n".join(proposals), "Last round": _outcomes(lab)}.items():
        if text:
            rest = re.sub(rf"(?im)^##? +{title}\b.*\n?(?:(?!##? ).*\n?)*", "", page)
            page = f"{rest.rstrip()}\n\n## {title}\n\n{text}\n"
    return redact(page)


def _outcomes(lab: Lab) -> str:
    return "\n".join(
        f"- {each.record}, {each.stage}: {each.hypothesis} ({for_the_record(each.why)})"
        for each in lab.round.candidates.values()
    )
