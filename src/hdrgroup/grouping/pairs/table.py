"""The table of pair statistics, filled in as clustering asks for its rows."""

from functools import partial

import numpy as np

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.arrays import Array, Indices
from hdrgroup.grouping.device import Device
from hdrgroup.grouping.pairs import Measured, Statistics
from hdrgroup.grouping.photos import Photos
from hdrgroup.grouping.process_pool import ProcessPool


class PairTable:
    """Remembers what it measures, so that subsets of the same photos share the work."""

    def __init__(
        self, photos: Photos, option: Statistics, device: Device, pool: ProcessPool | None = None
    ) -> None:
        self.photos, self.option, self.device = photos, option, device
        self.pool = pool or ProcessPool()
        self.keys: Indices = np.zeros(0, np.int64)  # sorted; darker row * photos + brighter row
        self.rows: Measured = np.zeros(0, option.layout)

    def measured(self, pairs: Indices) -> Measured:
        """For pairs of rows of the photos, in either order."""
        darker_first = np.lexsort((self.photos.digests[pairs], self.photos.exposures[pairs]))
        pairs = np.take_along_axis(pairs, darker_first, 1)
        keys = pairs[:, 0] * len(self.photos) + pairs[:, 1]
        known = np.searchsorted(self.keys, keys, "right") > np.searchsorted(self.keys, keys)
        if not known.all():
            self._measure(np.unique(keys[~known]))
        return self.rows[np.searchsorted(self.keys, keys)]

    def _measure(self, keys: Indices) -> None:
        photos, option, device = self.photos, self.option, self.device
        photos.upload(device)

        def measure(keys: Indices) -> list[Array]:
            sides = np.divmod(keys, len(photos))
            dark, bright = (photos.frames(rows, option.view, device.xp) for rows in sides)
            return self.pool.run(partial(option.measure, dark, bright))

        done = device.compute(partial(device.in_batches, measure), device.jobs(keys))
        rows = np.empty(len(keys), option.layout)
        for name, parts in zip(option.layout.names or (), zip(*done, strict=True), strict=True):
            rows[name] = np.concatenate(parts)
        if not (finite := np.isfinite(rows["statistics"]).all(0)).all():
            raise HdrGroupError(
                f"the statistic {option.names[finite.argmin()]} is not always finite"
            )
        places = np.searchsorted(self.keys, keys)
        self.rows, self.keys = (
            np.insert(self.rows, places, rows),
            np.insert(self.keys, places, keys),
        )
