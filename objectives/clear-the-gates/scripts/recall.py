"""Do nearly black and nearly white frames find a sibling among all the photos of the sets given?

The last set only supplies strangers.
"""

import time

import numpy as np

from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.grouping import Watcher
from hdrgroup.grouping.device import select
from hdrgroup.grouping.embed import BATCH, Embedder
from hdrgroup.grouping.models import load_models
from hdrgroup.objectives import script
from hdrgroup.stage_cache import StageCache, default_folder

EXTREME = 2.5  # a mean grey level under 19 or over 236

settings = script.settings()
device = select(settings.device, settings.workers)
datasets = [load_dataset(folder) for folder in script.datasets()]
sets = []
for dataset in datasets:
    with StageCache(default_folder()).table(dataset.paths, settings, device, Watcher()) as table:
        sets.append(table.photos)
gallery = np.concatenate([photos.embeddings for photos in sets]).astype(np.float32)
labels = np.array([f"{n}/{group}" for n, data in enumerate(datasets) for group in data.group])
_, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)

first = 0
for dataset, photos in zip(datasets[:-1], sets, strict=False):
    rows = first + np.flatnonzero(np.abs(photos.exposures) > EXTREME)
    ranks = []
    for row in np.array_split(rows[sizes[labels[rows]] > 1], 20):
        scores = gallery[row] @ gallery.T
        scores[np.arange(len(row)), row] = -np.inf
        best = np.where(labels[row, None] == labels, scores, -np.inf).max(1)
        ranks += (scores > best[:, None]).sum(1).tolist()
    name, lost = dataset.folder.name, np.array(ranks) >= settings.neighbours.count
    script.report(**{f"{name}.extreme": len(ranks), f"{name}.lost": lost.sum()})
    script.report(**{f"{name}.not_first": np.count_nonzero(ranks)})
    first += len(dataset)

embedder = Embedder(settings.embedding, load_models(settings.weights).embedding)
start = time.process_time()
for batch in range(100):
    sets[-1].embed(slice(batch * BATCH, (batch + 1) * BATCH), embedder)
milliseconds = (time.process_time() - start) * 1000 / (100 * BATCH)
script.report(gallery=len(gallery), length=gallery.shape[1], milliseconds=milliseconds)
