"""Do nearly black and nearly white frames find a sibling among all the photos of the sets given?

The last set only supplies strangers.
"""

import numpy as np

from hdrgroup.objectives import script

EXTREME = 2.5  # a mean grey level under 19 or over 236

sets = {folder.name: script.tables(folder) for folder in script.datasets()}
gallery = np.concatenate([tables.embeddings for tables in sets.values()])
labels = np.array([f"{name}/{group}" for name in sets for group in sets[name].photos["group"]])
_, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)

first = 0
for name, tables in list(sets.items())[:-1]:
    rows = first + np.flatnonzero(tables.photos["exposure"].abs() > EXTREME)
    ranks = []
    for row in np.array_split(rows[sizes[labels[rows]] > 1], 20):
        scores = gallery[row] @ gallery.T
        scores[np.arange(len(row)), row] = -np.inf
        best = np.where(labels[row, None] == labels, scores, -np.inf).max(1)
        ranks += (scores > best[:, None]).sum(1).tolist()
    lost = np.array(ranks) >= script.settings().neighbours.count
    script.report(**{f"{name}.extreme": len(ranks), f"{name}.lost": lost.sum()})
    script.report(**{f"{name}.not_first": np.count_nonzero(ranks)})
    first += len(tables.photos)
script.report(gallery=len(gallery), length=gallery.shape[1])
