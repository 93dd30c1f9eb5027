"""What the pipeline knows about a labelled data set, as pandas tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from hdrgroup.config import load_settings
from hdrgroup.datasets.manifest import Dataset, load_dataset
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.truth import shuffled
from hdrgroup.grouping import Grouping, Settings
from hdrgroup.grouping.arrays import Bytes
from hdrgroup.grouping.embed import SCALE
from hdrgroup.grouping.photos import Photos
from hdrgroup.grouping.pipeline import group_rows
from hdrgroup.grouping.weights import load_weights
from hdrgroup.stage_cache import StageCache


@dataclass(frozen=True)
class Tables:
    """docs/extending.md lists the columns."""

    photos: pd.DataFrame  # by file name
    thumbnails: Bytes  # (photos, height, width), in the same order
    embeddings: pd.DataFrame  # by file name
    pairs: pd.DataFrame
    groups: pd.DataFrame  # by the number of the predicted group


def load_tables(
    folder: str | PathLike[str], overrides: Sequence[str] = (), *, all_pairs: bool = False
) -> Tables:
    """Group the open part of a data set, through the stage cache.

    The pairs are those that the clusterer measured or, with `all_pairs`, the whole shortlist.
    """
    if isinstance(overrides, str):
        raise HdrGroupError("load_tables takes a list of overrides")
    return tabulate(Path(folder), load_settings(overrides), all_pairs)


def tabulate(folder: Path, settings: Settings, all_pairs: bool) -> Tables:
    dataset, weights = load_dataset(folder), load_weights(settings.weights)
    paths, labelled = shuffled(dataset), dataset.with_errata()  # the evaluator's order, and cache
    places = {path: row for row, path in enumerate(paths)}
    rows = np.array([places[path] for path in labelled.paths], np.int64)
    with StageCache().features(paths, settings, weights.embedding) as features:
        grouping = group_rows(features, np.sort(rows), weights, settings)
        if all_pairs:
            grouping.graph.measure(np.arange(len(grouping.graph.shortlist.pairs)))
    photos = _photos(labelled, rows, features.photos, grouping)
    names = np.array([path.name for path in paths])
    return Tables(
        photos=photos,
        thumbnails=features.photos.thumbnails[rows],
        embeddings=pd.DataFrame(features.embeddings[rows] / np.float32(SCALE), photos.index),
        pairs=_pairs(photos, names, grouping),
        groups=_groups(photos, grouping),
    )


def _photos(dataset: Dataset, rows: np.ndarray, photos: Photos, grouping: Grouping) -> pd.DataFrame:
    predicted = {row: number for number, group in enumerate(grouping.groups) for row in group}
    columns = {
        "path": dataset.paths,
        "group": dataset.group,
        "place": dataset.place,
        "case": dataset.case,
        "predicted": [predicted[row] for row in rows],
        "exposure": photos.exposures[rows],
        "readable": ~np.isin(rows, list(photos.unreadable)),
    }
    return pd.DataFrame(columns, pd.Index(dataset.filenames, name="filename"))


def _pairs(photos: pd.DataFrame, names: np.ndarray, grouping: Grouping) -> pd.DataFrame:
    graph, links = grouping.graph, grouping.graph.links
    ends = np.take_along_axis(links.pairs, np.argsort(graph.exposures[links.pairs]), 1)
    dark, bright = (photos.loc[side] for side in names[graph.rows[ends]].T)
    columns = {
        "dark": dark.index,
        "bright": bright.index,
        "same": dark["group"].to_numpy() == bright["group"].to_numpy(),
        "joined": dark["predicted"].to_numpy() == bright["predicted"].to_numpy(),
        "similarity": links.similarities,
        "odds": links.odds,
    }
    return pd.concat([pd.DataFrame(columns), pd.DataFrame(links.statistics)], axis=1)


def _groups(photos: pd.DataFrame, grouping: Grouping) -> pd.DataFrame:
    true_sizes = photos.groupby("group")["group"].transform("size")
    found = photos.assign(true_size=true_sizes).reset_index().sort_values("exposure")
    groups = found.groupby("predicted").agg(
        files=("filename", list),
        frames=("filename", "size"),
        labels=("group", "nunique"),
        true_size=("true_size", "first"),
    )
    right = (groups["labels"] == 1) & (groups["frames"] == groups["true_size"])
    return groups[["files", "frames"]].assign(confidence=grouping.confidence, right=right)
