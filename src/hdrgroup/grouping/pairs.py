"""The matrix of pair statistics, filled in as clustering asks for its rows."""

from functools import partial

import numpy as np

from hdrgroup.grouping.arrays import Indices, slices
from hdrgroup.grouping.device import Device
from hdrgroup.grouping.helpers import Helpers
from hdrgroup.grouping.neighbours import Shortlist, find_neighbours
from hdrgroup.grouping.photos import Photos
from hdrgroup.grouping.progress import Watcher
from hdrgroup.grouping.settings import NeighbourSettings, PairSettings
from hdrgroup.grouping.statistics import MEASURED, Measured, measure

BATCH = 32


class PairTable:
    """Remembers what it measures, so that subsets of the same photos share the work."""

    def __init__(
        self, photos: Photos, settings: PairSettings, device: Device, helpers: Helpers | None = None
    ) -> None:
        self.photos, self.settings, self.device = photos, settings, device
        self.helpers = helpers or Helpers()
        self.keys: Indices = np.zeros(0, np.int64)  # sorted; darker row * photos + brighter row
        self.rows: Measured = np.zeros(0, MEASURED)

    def shortlist(
        self, frames: Indices, settings: NeighbourSettings, watcher: Watcher
    ) -> Shortlist:
        """The pairs worth measuring among some rows of the photos, as places among those rows."""
        return find_neighbours(self.photos.embeddings[frames], settings, self.device, watcher)

    def measured(self, pairs: Indices) -> Measured:
        """For pairs of rows of the photos, in either order."""
        count = len(self.photos.digests)
        darker_first = np.lexsort((self.photos.digests[pairs], self.photos.exposures[pairs]))
        pairs = np.take_along_axis(pairs, darker_first, 1)
        keys = pairs[:, 0] * count + pairs[:, 1]
        known = np.searchsorted(self.keys, keys, "right") > np.searchsorted(self.keys, keys)
        if not known.all():
            self._measure(np.unique(keys[~known]))
        return self.rows[np.searchsorted(self.keys, keys)]

    def _measure(self, keys: Indices) -> None:
        def measure_batch(batch: slice) -> Measured:
            sides = np.array(np.divmod(keys[batch], len(self.photos.digests)))
            frames = self.photos.thumbnails[sides], self.photos.profiles[sides]
            return self.helpers.run(partial(measure, *frames, self.settings))

        size = min(BATCH, -(-len(keys) // self.device.workers))
        rows = self.device.map(measure_batch, slices(len(keys), size))
        places = np.searchsorted(self.keys, keys)
        self.rows = np.insert(self.rows, places, np.concatenate(list(rows)))
        self.keys = np.insert(self.keys, places, keys)
