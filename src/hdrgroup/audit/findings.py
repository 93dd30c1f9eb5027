"""Sets a grouping against the labels. Each place where they differ is a finding."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from scipy.cluster.hierarchy import DisjointSet

from hdrgroup.fingerprints import digest
from hdrgroup.grouping import Grouping
from hdrgroup.grouping.cluster import SURE
from hdrgroup.grouping.photos import Photos
from hdrgroup.shoots.looks import SAME_SCENE, Look, combined, likeness

Kind = Literal["two views", "one view", "wrong group", "two labels"]
SUMMARIES: dict[Kind, str] = {
    "two views": "{} holds more than one view",
    "one view": "{} show one view",
    "wrong group": "Among {}, a frame is in the wrong group",
    "two labels": "One picture is in both {}",
}


@dataclass(frozen=True)
class Finding:
    kind: Kind
    strength: float  # log odds against the labels, up to SURE. It ranks, and is not calibrated
    labels: dict[str, list[str]]  # the file names of each labelled group, dark to bright
    proposal: list[list[str]]  # the same files, as the pictures group them
    brightness: dict[str, float]  # of each file, from 0 to 255
    doubt: bool = False  # whether it was found only with a handicap

    @property
    def id(self) -> str:
        return finding_id(name for names in self.proposal for name in names)

    @property
    def summary(self) -> str:
        return SUMMARIES[self.kind].format(" and ".join(self.labels))

    @property
    def verdict(self) -> str:
        if self.doubt:
            return "The weights side with the labels, but narrowly, and were fitted on them"
        level = "Strong" if self.strength >= 7 else "Some" if self.strength >= 3 else "Weak"
        return f"{level} evidence"


def finding_id(names: Iterable[str]) -> str:
    return digest(sorted(names))[:16]


def contradictions(
    found: Grouping, photos: Photos, labels: Mapping[int, str], handicap: float = 0
) -> Iterator[Finding]:
    """`labels` go by row. `handicap` is the log odds by which the grouping was set against them."""
    linked = DisjointSet(labels.values())
    for rows in found.groups:
        for row in rows[1:]:
            linked.merge(labels[rows[0]], labels[row])
    parts: dict[str, list[list[int]]] = {}
    for rows in found.groups:
        parts.setdefault(linked[labels[rows[0]]], []).append(rows)
    decisions = found.clustering.decisions
    calls: dict[str, list[tuple[int, int, float]]] = {}
    for (a, b), odds in zip(
        found.graph.rows[decisions.links].tolist(), decisions.odds, strict=True
    ):
        calls.setdefault(linked[labels[a]], []).append((a, b, float(odds)))

    for root, groups in parts.items():
        if len(groups) == linked.subset_size(root) == 1:
            continue
        looks = {row: Look.of(photos.thumbnails[row]) for rows in groups for row in rows}
        groups = _without_faint_groups(groups, looks, labels)
        strengths = [
            *_joins(groups, labels, calls.get(root, [])),
            *_splits(groups, labels, calls.get(root, []), looks),
        ]
        # What is left of the labels' own groups is no part of the finding.
        sizes = Counter(labels[row] for row in looks)
        groups = [
            g for g in groups if Counter(map(labels.get, g)) != {labels[g[0]]: sizes[labels[g[0]]]}
        ]
        if not groups:
            continue
        rows = sorted((row for group in groups for row in group), key=photos.exposures.__getitem__)
        own: dict[str, list[str]] = {label: [] for label in sorted({labels[row] for row in rows})}
        for row in rows:
            own[labels[row]].append(photos.paths[row].name)
        pictures = {(photos.digests[row], labels[row]) for row in rows if not looks[row].faint}
        twice = len(pictures) > len({picture for picture, _ in pictures})
        yield Finding(
            _kind(len(own), len(groups), twice),
            SURE if twice else max(strengths, default=0) - handicap,
            own,
            [[photos.paths[row].name for row in rows if row in group] for group in groups],
            {photos.paths[row].name: round(looks[row].brightness, 1) for row in rows},
            doubt=handicap > 0,
        )


def _kind(labelled: int, proposed: int, twice: bool) -> Kind:
    if twice:
        return "two labels"
    return "two views" if labelled == 1 else "one view" if proposed == 1 else "wrong group"


def _without_faint_groups(
    groups: Sequence[list[int]], looks: dict[int, Look], labels: Mapping[int, str]
) -> list[list[int]]:
    """Frames that show next to nothing, and found no group that does, contradict no label."""
    faint = [rows for rows in groups if all(looks[row].faint for row in rows)]
    unplaced = {row for rows in faint for row in rows}
    unplaced |= {row for row, look in looks.items() if not look.edges.any()}
    kept = [left for rows in groups if (left := [row for row in rows if row not in unplaced])]
    for row in sorted(unplaced):
        shares = [sum(labels[other] == labels[row] for other in rows) for rows in kept]
        if any(shares):
            kept[shares.index(max(shares))].append(row)
        else:
            kept.append([row])
    return kept


def _joins(
    groups: Sequence[list[int]], labels: Mapping[int, str], calls: Sequence[tuple[int, int, float]]
) -> Iterator[float]:
    """How sure each merge across two labels was."""
    for rows in groups:
        for a, b, odds in calls:
            if labels[a] != labels[b] and a in rows and b in rows:
                yield min(odds, SURE)


def _splits(
    groups: Sequence[list[int]],
    labels: Mapping[int, str],
    calls: Sequence[tuple[int, int, float]],
    looks: dict[int, Look],
) -> Iterator[float]:
    """How sure the grouper was of keeping apart each two groups that share a label."""
    for first, second in combinations(groups, 2):
        if {labels[row] for row in first} & {labels[row] for row in second}:
            between = [odds for a, b, odds in calls if {a, b} & {*first} and {a, b} & {*second}]
            refusal = min(-max(between, default=-SURE), SURE)
            one, other = (combined(looks[row].edges for row in rows) for rows in (first, second))
            # Nearly all of the grouper's own mistakes are between look-alikes.
            yield refusal / 2 if likeness(one, other) > SAME_SCENE else refusal
