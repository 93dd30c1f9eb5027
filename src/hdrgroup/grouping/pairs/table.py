"""The table of pair statistics, filled in as clustering asks for its rows."""

from functools import partial

import numpy as np

from hdrgroup.grouping.arrays import Indices, slices
from hdrgroup.grouping.device import Device
from hdrgroup.grouping.pairs import Measured, Statistics
from hdrgroup.grouping.photos import Photos
from hdrgroup.grouping.process_pool import ProcessPool

BATCH = 32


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
        def measure_batch(batch: slice) -> Measured:
            sides = np.divmod(keys[batch], len(self.photos))
            dark, bright = (self.photos.frames(rows, self.option.view) for rows in sides)
            return self.pool.run(partial(self.option.measure, dark, bright))

        size = min(BATCH, -(-len(keys) // self.device.workers))
        rows = self.device.map(measure_batch, slices(len(keys), size))
        places = np.searchsorted(self.keys, keys)
        self.rows = np.insert(self.rows, places, np.concatenate(list(rows)))
        self.keys = np.insert(self.keys, places, keys)
