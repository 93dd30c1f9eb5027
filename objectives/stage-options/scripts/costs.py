"""The CPU time of each option for a photo, on the first photos of a data set."""

import time

import hdrgroup
from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.objectives import script

OPTIONS = "pairs=default", "cluster=single_link", "embedding=edges", "pairs=colour"

paths = load_dataset(script.datasets()[0]).paths[:300]
hdrgroup.group_images(paths[:32])  # loads the code
for option, count in [*((option, 300) for option in OPTIONS), ("embedding=dinov2", 48)]:
    start = time.process_time()
    hdrgroup.group_images(paths[:count], [option])
    script.report(**{f"{option}.milliseconds": 1000 * (time.process_time() - start) / count})
