"""Time `train --from`, and count misses before and after: fine_tuning.py FIT_ON SCORE_ON ...

It starts from the run's `weights`, with its `pairs`. The set is grouped first, to warm the cache.
"""

import subprocess
import sys
import time

import hdrgroup
from hdrgroup.objectives import script

settings, tuned = script.settings(), script.outputs() / "weights.safetensors"
fit_on, *score_on = script.datasets()
option = f"pairs={settings.pairs.kind}"
hdrgroup.load_tables(fit_on, [option, f"weights='{settings.weights}'"])
start = time.perf_counter()
command = ["train", fit_on, "--from", settings.weights or "shipped", "--out", tuned, option]
subprocess.run([sys.executable, "-m", "hdrgroup", *command], check=True)
script.report(seconds=time.perf_counter() - start)
for folder in score_on:
    for when, weights in (("before", settings.weights), ("after", tuned)):
        tables = hdrgroup.load_tables(folder, [option, f"weights='{weights}'"])
        misses = tables.photos["group"].nunique() - tables.groups["right"].sum()
        script.report(**{f"{folder.name}.{when}": misses})
