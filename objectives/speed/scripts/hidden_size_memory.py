"""MLX's peak memory for as many photos as the hidden set has, with `arrays=mlx`.

The photos are a data set's thumbnails, each mirrored and rolled into several other pictures.
"""

import resource
import time
from pathlib import Path

import mlx.core as mx
import numpy as np

from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.grouping import Settings, group_photos
from hdrgroup.grouping.photos.read import read_view
from hdrgroup.grouping.waiting import WAITS
from hdrgroup.objectives import script

COUNT = 73_000

thumbnails = [*map(read_view, load_dataset(script.datasets()[0]).paths)]


def read(path):
    turn, row = divmod(int(path.name), len(thumbnails))
    picture = thumbnails[row][:: 1 - (turn & 2), :: 1 - 2 * (turn & 1)]
    return np.roll(picture, 45 * (turn // 4), 1)


start = time.perf_counter()
group_photos([Path(str(row)) for row in range(COUNT)], Settings(arrays="mlx"), read=read)
script.report(
    seconds=time.perf_counter() - start,
    waits=WAITS.count,
    device_peak_megabytes=mx.get_peak_memory() / 1e6,
    device_cache_megabytes=mx.get_cache_memory() / 1e6,
    host_peak_megabytes=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3,  # on Linux
)
