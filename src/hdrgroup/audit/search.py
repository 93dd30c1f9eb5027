"""Groups a data set without its labels, and ranks what contradicts them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hdrgroup.audit.contradictions import contradictions
from hdrgroup.audit.findings import Finding
from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.evaluation.score import Score, score
from hdrgroup.evaluation.truth import shuffled
from hdrgroup.grouping import Grouping, Settings, Watcher
from hdrgroup.grouping.arrays import Floats, Indices
from hdrgroup.grouping.pipeline import group_rows
from hdrgroup.grouping.weights import load_weights
from hdrgroup.stage_cache import StageCache

# Log odds. Weights lean towards the labels that they were fitted on, the wrong ones too.
HANDICAP = 4.0


@dataclass(frozen=True)
class Audit:
    findings: list[Finding]  # the surest first
    raw: Score  # against the manifest
    corrected: Score | None  # against the errata, if there are any
    photos: int
    seen: int  # of those, how many the weights were fitted on


def audit(folder: Path, settings: Settings, watcher: Watcher, handicap: float = HANDICAP) -> Audit:
    """Of the open part, with the errata applied."""
    dataset, weights = load_dataset(folder), load_weights(settings.weights)
    paths, kept = shuffled(dataset), dataset.with_errata()
    by_path = dict(zip(kept.paths, kept.group, strict=True))
    labels = {row: by_path[path] for row, path in enumerate(paths) if path in by_path}
    rows, seen = np.array([*labels], np.int64), weights.has_seen(paths)

    def against_labels(pairs: Indices) -> Floats:
        signs = [-1 if labels[a] == labels[b] else 1 for a, b in pairs.tolist()]
        return np.asarray(handicap * np.array(signs) * seen[pairs].all(1), np.float32)

    def scored(found: Grouping, names: tuple[str, ...], groups: tuple[str, ...]) -> Score:
        given = {paths[row].name: str(n) for n, group in enumerate(found.groups) for row in group}
        return score(given, dict(zip(names, groups, strict=True)))

    with StageCache().features(paths, settings, weights.embedding, watcher) as features:
        found = whole = group_rows(features, np.arange(len(paths)), weights, settings, watcher)
        if len(rows) < len(paths):
            found = group_rows(features, rows, weights, settings)
        findings = [*contradictions(found, features.photos, labels)]
        if handicap and seen.any():
            doubting = group_rows(features, rows, weights, settings, advice=against_labels)
            listed = {label for finding in findings for label in finding.labels}
            doubts = contradictions(doubting, features.photos, labels, handicap)
            findings += [doubt for doubt in doubts if listed.isdisjoint(doubt.labels)]
    findings.sort(key=lambda finding: (finding.doubt, -finding.strength, finding.id))
    raw = scored(whole, dataset.filenames, dataset.group)
    corrected = scored(found, kept.filenames, kept.group) if dataset.corrected else None
    return Audit(findings, raw, corrected, len(paths), int(seen.sum()))
