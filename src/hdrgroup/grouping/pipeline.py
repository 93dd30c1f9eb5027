"""The pipeline: read, embed, find neighbours, measure pairs, cluster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hdrgroup.grouping.arrays import Floats, Indices
from hdrgroup.grouping.cluster import Round, cluster
from hdrgroup.grouping.confidence import doubts
from hdrgroup.grouping.device import select
from hdrgroup.grouping.embed import Embedder
from hdrgroup.grouping.helpers import start_helpers
from hdrgroup.grouping.models import Models, load_models
from hdrgroup.grouping.neighbours import Shortlist
from hdrgroup.grouping.pairs import PairTable
from hdrgroup.grouping.photos import Read, load_photos
from hdrgroup.grouping.progress import Watcher
from hdrgroup.grouping.read import read_thumbnail
from hdrgroup.grouping.settings import Settings
from hdrgroup.grouping.statistics import Measured

HELPERS_FROM = 2000  # photos; with fewer, starting the helper processes costs more than it saves

# What is known beside the pixels: for (n, 2) rows of the photos, log odds to add to a merge.
Advice = Callable[[Indices], Floats]


@dataclass(frozen=True)
class Trace:
    """How a grouping came about. The shortlist and the rounds speak of places in `frames`."""

    frames: Indices  # a row of the photos for each distinct picture
    shortlist: Shortlist
    rounds: list[Round]


@dataclass(frozen=True)
class Grouping:
    groups: list[list[int]]  # rows of the photos, each exactly once, from dark to bright
    confidence: list[float]  # for each group, the probability that it is exactly right
    unreadable: dict[int, str]  # row: why. Each is alone in a group, with no confidence
    trace: Trace


def group_photos(
    paths: Sequence[Path],
    settings: Settings,
    watcher: Watcher | None = None,
    read: Read = read_thumbnail,
    advice: Advice | None = None,
) -> Grouping:
    """Group photos by composition, from their pixels alone unless there is `advice`."""
    device = select(settings.device, settings.workers)
    models = load_models(settings.weights)
    embedder = Embedder(settings.embedding, models.embedding)
    worthwhile = device.workers > 1 and len(paths) >= HELPERS_FROM
    with start_helpers(device.workers if worthwhile else 0) as helpers:
        photos = load_photos(paths, embedder, device, watcher or Watcher(), read)
        table = PairTable(photos, settings.pairs, device, helpers)
        return group_rows(table, np.arange(len(paths)), models, settings, watcher, advice)


def group_rows(
    table: PairTable,
    rows: Indices,
    models: Models,
    settings: Settings,
    watcher: Watcher | None = None,
    advice: Advice | None = None,
) -> Grouping:
    """Group some of a table's photos, exactly as if there were no others."""
    photos, watcher = table.photos, watcher or Watcher()
    readable = ~np.isin(rows, list(photos.unreadable))
    frames, places = photos.distinct(rows[readable])
    shortlist = table.shortlist(frames, settings.neighbours, watcher)

    def measure(pairs: Indices) -> tuple[Measured, Floats]:
        measured = table.measured(frames[pairs])
        return measured, models.pair(measured["statistics"])

    def judge(evidence: Floats, deciding: Indices) -> Floats:
        odds = models.merge(evidence)
        return odds + advice(frames[deciding]) if advice else odds

    watcher.begin("pairs and clusters", len(frames))
    rounds = []
    for round_ in cluster(shortlist, photos.exposures[frames], measure, judge, settings.cluster):
        rounds.append(round_)
        watcher.advance(len(round_.merged))
    watcher.advance(len(np.unique(rounds[-1].labels)))
    watcher.end()

    members: dict[int, list[int]] = {}
    rising = np.lexsort((places, photos.exposures[rows[readable]], rounds[-1].labels[places]))
    labels = rounds[-1].labels[places[rising]]
    for row, label in zip(rows[readable][rising].tolist(), labels.tolist(), strict=True):
        members.setdefault(label, []).append(row)
    odds = models.confidence(doubts(rounds)[list(members)])
    unreadable = {row: photos.unreadable[row] for row in rows[~readable].tolist()}
    return Grouping(
        groups=[*members.values(), *([row] for row in unreadable)],
        confidence=[*(1 / (1 + np.exp(-odds))).tolist(), *[0.0] * len(unreadable)],
        unreadable=unreadable,
        trace=Trace(frames, shortlist, rounds),
    )
