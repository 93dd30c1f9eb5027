"""Groups a data set without its labels, and ranks what contradicts them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hdrgroup.audit.contradictions import contradictions
from hdrgroup.audit.findings import Finding
from hdrgroup.datasets.manifest import Dataset, load_dataset
from hdrgroup.evaluation.score import Score, score
from hdrgroup.grouping import Grouping, Settings, Watcher, group_photos
from hdrgroup.grouping.arrays import Floats, Indices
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
    kept = dataset.with_errata()
    labels, seen = dict(enumerate(kept.group)), weights.has_seen(kept.paths)

    def against_labels(pairs: Indices) -> Floats:
        signs = [-1 if labels[a] == labels[b] else 1 for a, b in pairs.tolist()]
        return np.asarray(handicap * np.array(signs) * seen[pairs].all(1), np.float32)

    def scored(found: Grouping, labelled: Dataset) -> Score:
        names = labelled.filenames
        given = {names[row]: number for number, rows in enumerate(found.groups) for row in rows}
        return score(given, dict(zip(names, labelled.group, strict=True)))

    with StageCache() as cache:
        found = group_photos(dataset.paths, settings, watcher, cache, None, weights)
        raw = scored(found, dataset)
        if len(kept) < len(dataset):
            found = group_photos(kept.paths, settings, None, cache, None, weights)
        findings = [*contradictions(found, labels)]
        if handicap and seen.any():
            doubting = group_photos(kept.paths, settings, None, cache, against_labels, weights)
            listed = {label for finding in findings for label in finding.labels}
            doubts = contradictions(doubting, labels, handicap)
            findings += [doubt for doubt in doubts if listed.isdisjoint(doubt.labels)]
    findings.sort(key=lambda finding: (finding.doubt, -finding.strength, finding.id))
    corrected = scored(found, kept) if dataset.corrected else None
    return Audit(findings, raw, corrected, len(dataset), int(seen.sum()))
