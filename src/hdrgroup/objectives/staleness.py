"""Tells which experiments are stale: their code, weights or data have changed since."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from hdrgroup.errors import HdrGroupError
from hdrgroup.fingerprints import content_hash
from hdrgroup.objectives import provenance, reads
from hdrgroup.objectives.records import Record
from hdrgroup.objectives.workspace import Objective


def staleness(objective: Objective, records: Iterable[Record]) -> dict[str, tuple[str, ...]]:
    """For each id, what has changed since: code, weights, or a path. Empty if it is fresh."""
    code: dict[tuple[str | None, bool], str] = {}

    @cache
    def now(measure: Callable[[Path], str], path: Path) -> str | None:
        try:
            return measure(path)
        except (HdrGroupError, OSError):  # gone, which is a change too
            return None

    def changes(record: Record) -> tuple[str, ...]:
        root, program = objective.root, (record.script or record.solution, bool(record.fit))
        if program not in code:
            code[program] = record.code_now(root)
        weights = provenance.weights_file(record.config["weights"], root)
        same = {
            "code": record.code == code[program],
            "weights": bool(record.solution) or record.weights == now(content_hash, weights),
        }
        if fit := record.fit:
            start = provenance.weights_file(fit.start, root)
            same["starting weights"] = fit.start_hash == now(content_hash, start)
        data = record.data | (fit.data if fit else {})
        for paths, of in ((record.files, content_hash), (data, provenance.data_fingerprint)):
            same |= {path: then == now(of, root / path) for path, then in paths.items()}
        same |= dict.fromkeys(reads.changed(record.read, root), False)
        return tuple(name for name in same if not same[name])

    return {record.id: changes(record) for record in records}
