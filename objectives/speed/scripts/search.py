"""Time the neighbour search among as many embeddings as the full training set has.

They are random: an exact search does the same work whatever they hold.
"""

import numpy as np

from hdrgroup.benchmark import Stopwatch
from hdrgroup.grouping.neighbours import find_neighbours
from hdrgroup.objectives import script

COUNT, LENGTH = 266_376, 288

settings, stopwatch = script.settings(), Stopwatch()
embeddings = np.random.default_rng(0).integers(-30, 31, (COUNT, LENGTH), np.int8)
device = settings.select_device()
find_neighbours(embeddings, settings.neighbours, device, stopwatch)
script.report(**vars(stopwatch.costs["neighbours"]))
