"""Array types, and the few array idioms that several stages share."""

from collections.abc import Iterable
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Digests = NDArray[np.uint64]
Floats = NDArray[np.floating[Any]]  # float32, but for a few small intermediates
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]
Columns = dict[str, Floats]  # a table: each column is (rows,), under its name

# A NumPy array or an MLX array, as the `arrays` setting chooses. A formula that takes one works on
# both: it calls the functions of `namespace(array)`, and wraps a NumPy constant in their `asarray`.
Array: TypeAlias = Any


def namespace(array: Array) -> ModuleType:
    """`numpy` or `mlx.core`."""
    module: ModuleType = array.__array_namespace__()
    return module


def slices(count: int, size: int) -> list[slice]:
    """Cut `range(count)` into runs of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def padded(rows: NDArray[np.generic], count: int) -> Floats:
    """`rows` as floats, followed by zeros up to `count` rows.

    Batches of one shape round alike whatever they hold, and keep MLX's buffer cache small.
    """
    batch = np.zeros((count, *rows.shape[1:]), np.float32)
    batch[: len(rows)] = rows
    return batch


def ranks_within(keys: Indices) -> Indices:
    """For each item, how many earlier items have the same key."""
    order = np.argsort(keys, kind="stable")
    position = np.arange(len(keys))
    starts = np.diff(keys[order], prepend=-1) != 0
    ranks = np.empty(len(keys), np.int64)
    ranks[order] = position - np.maximum.accumulate(position * starts)
    return ranks


def summarise(values: NDArray[Any], keys: Indices, count: int) -> tuple[Floats, Floats, Floats]:
    """The least, mean and greatest row of `values` for each key below `count`; 0 if it has none."""
    least, mean, most = np.zeros((3, count, *values.shape[1:]), np.float32)
    if len(keys):
        order = np.argsort(keys, kind="stable")
        present, starts, sizes = np.unique(keys[order], return_index=True, return_counts=True)
        values = values[order]
        least[present] = np.minimum.reduceat(values, starts)
        mean[present] = (np.add.reduceat(values, starts, dtype=np.float32).T / sizes).T
        most[present] = np.maximum.reduceat(values, starts)
    return least, mean, most


def named(names: Iterable[str], rows: Floats) -> Columns:
    return dict(zip(names, rows.T, strict=True))
