"""Cuts labelled data sets into shards of whole places, and the places into folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from hdrgroup.datasets.manifest import Dataset
from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.arrays import Indices
from hdrgroup.grouping.photos import Photos
from hdrgroup.training.settings import TrainingSettings


@dataclass(frozen=True)
class Shard:
    """As many photos as are grouped at once."""

    dataset: Dataset
    rows: Indices  # (n,) of the data set
    groups: Indices  # (n,)
    folds: Indices  # (n,)

    @property
    def paths(self) -> list[Path]:
        return [self.dataset.paths[row] for row in self.rows]

    def usable(self, photos: Photos, without_fold: int | None) -> Indices:
        """The rows of the shard's photos that may be fitted on."""
        rows = np.flatnonzero(self.folds != without_fold)
        return np.compress(~np.isin(rows, list(photos.unreadable)), rows)


def cut_shards(datasets: Sequence[Dataset], settings: TrainingSettings) -> list[Shard]:
    places = [np.array(dataset.place) for dataset in datasets]
    folds = _folds(np.concatenate(places), settings)
    shards = []
    for dataset, place in zip(datasets, places, strict=True):
        groups = pd.factorize(np.array(dataset.group))[0]
        # In manifest order, neighbouring places are often one property: the hardest strangers.
        numbers = pd.factorize(place)[0]
        parts = -(-len(dataset) // settings.shard_images)
        part_of = ((np.cumsum(np.bincount(numbers)) - 1) * parts // len(dataset))[numbers]
        for part in np.unique(part_of):
            rows = np.flatnonzero(part_of == part)
            shards.append(Shard(dataset, rows, groups[rows], folds[rows]))
        folds = folds[len(dataset) :]
    return shards


def _folds(places: np.ndarray, settings: TrainingSettings) -> Indices:
    """Each photo's fold. A place that two data sets share is in the same fold in both."""
    if len(set(places)) < settings.folds:
        raise HdrGroupError(
            f"training needs at least {settings.folds} places, to validate on some that it did "
            f"not fit, and these data sets have {len(set(places))}"
        )
    folds = np.zeros(len(places), np.int64)
    splitter = GroupKFold(settings.folds, shuffle=True, random_state=settings.seed)
    for fold, (_, held_out) in enumerate(splitter.split(places, groups=places)):
        folds[held_out] = fold
    return folds
