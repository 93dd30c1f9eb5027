"""How closely `arrays=mlx` agrees with `arrays=numpy`: by pair, its worst statistic."""

import numpy as np

from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.grouping import Settings, group_photos
from hdrgroup.grouping.waiting import WAITS
from hdrgroup.objectives import script

for folder in script.datasets():
    paths = load_dataset(folder).paths
    host = group_photos(paths, Settings(arrays="numpy", workers=1))
    before = WAITS.count
    device = group_photos(paths, Settings(arrays="mlx"))
    waits = WAITS.count - before
    pairs = device.graph.rows[device.graph.links.pairs]
    ours, theirs = (each.graph.table.measured(pairs)["statistics"] for each in (host, device))
    apart = np.abs(ours - theirs).max(1)
    figures = {
        "pairs": len(pairs),
        "groups_apart": len({*map(frozenset, host.groups)} - {*map(frozenset, device.groups)}),
        "median_difference": np.median(apart),
        "p99_difference": np.quantile(apart, 0.99),
        "share_over_0.01": (apart > 0.01).mean(),
        "waits": waits,
    }
    script.report(**{f"{folder.name}.{key}": value for key, value in figures.items()})
