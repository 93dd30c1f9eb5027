"""Puts a round's winner, its experiments and the new state on the objective's branch."""

import re
import textwrap
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import get_args

from hdrgroup import files
from hdrgroup.evaluation import runs
from hdrgroup.git import git
from hdrgroup.goals.rounds.context import RoundContext
from hdrgroup.goals.rounds.history import findings_page
from hdrgroup.goals.rounds.progress import Advised, Candidate
from hdrgroup.objectives import records
from hdrgroup.objectives.execute import for_the_record
from hdrgroup.objectives.provenance import save_patch
from hdrgroup.objectives.records import Record, Verdict, find_record, save_record
from hdrgroup.objectives.workspace import read_page
from hdrgroup.redaction import redact

VERDICTS: dict[str, Verdict] = {verdict: verdict for verdict in get_args(Verdict)}


def archive_round(context: RoundContext) -> list[Path]:
    """Record each candidate as an experiment. Returns the files for git, as relative paths."""
    saved = []
    for candidate in context.round.candidates.values():
        record = _record(context, candidate)
        save_record(context.archive, record)
        saved += [context.evaluation(candidate) / name for name in (records.RECORD, runs.RECORD)]
        saved += [context.archive.artifacts / record.diff] if record.diff else []
    return [path.relative_to(context.archive.root) for path in saved if path.exists()]


def land(context: RoundContext, commit: str, archived: list[Path], synthesis: Advised) -> None:
    """The branch moves once, to `commit` and one more on top of it, so a crash leaves no half."""
    with context.repository.worktree("landing", commit) as folder:
        for path in archived:
            files.write_bytes(folder / path, (context.archive.root / path).read_bytes())
        files.write_text(folder / context.relative.state_file, _state(context, synthesis))
        page, findings = findings_page(context)
        files.write_text(folder / page, findings)
        subject = f"Record round {context.round.number} of {context.objective.slug}"
        landed = context.repository.commit(folder, commit, f"{subject}\n\n{_outcomes(context)}")
    git(context.objective.root, "reset", "--hard")  # what the checks may have changed
    git(context.objective.root, "merge", "--ff-only", landed)


def _record(context: RoundContext, candidate: Candidate) -> Record:
    why, base, stage = for_the_record(candidate.why), context.round.base, candidate.stage
    if (context.evaluation(candidate) / runs.RECORD).exists():
        record = find_record(context.archive, candidate.record)
    else:
        record = Record(
            id=candidate.record,
            hypothesis=candidate.hypothesis,
            outcome="failed",
            started=datetime.now(UTC).isoformat(timespec="milliseconds"),
            config=runs.load_run(context.baseline).config,
        )
    patch = context.repository.patch(base, candidate.commit, "--binary") if candidate.commit else ""
    return replace(
        record,
        verdict=VERDICTS.get(stage),
        why=why,
        error=why if stage == "lost" and record.outcome == "failed" else None,
        arguments=(),
        commit=base,
        diff=save_patch(context.archive, patch.encode(errors="surrogateescape")),
    )


def _state(context: RoundContext, synthesis: Advised) -> str:
    """The synthesis's page, or else the old one, with the outcomes as the harness found them."""
    page = synthesis.text or read_page(context.objective.state_file)
    proposals = [f"{number}. {text}" for number, text in enumerate(synthesis.items, 1)]
    for title, text in {"Next": "\n".join(proposals), "Last round": _outcomes(context)}.items():
        if text:
            rest = re.sub(rf"(?im)^##? +{title}\b.*\n?(?:(?!##? ).*\n?)*", "", page)
            page = f"{rest.rstrip()}\n\n## {title}\n\n{text}\n"
    return redact(page)


def _outcomes(context: RoundContext) -> str:
    lines = [f"The reasons and findings are in `{findings_page(context)[0]}`.\n"]
    for each in context.round.candidates.values():
        lines.append(f"- {each.record}, {each.stage}: {textwrap.shorten(each.hypothesis, 160)}")
    return "\n".join(lines)
