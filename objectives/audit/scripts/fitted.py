"""Fits weights on a set with planted faults, and audits it with and without a handicap."""

import math
import subprocess
import sys
from dataclasses import replace

from faults import KINDS, among_first, plant

from hdrgroup.audit.search import HANDICAP, audit
from hdrgroup.grouping import Watcher
from hdrgroup.objectives import script

SHARE = 0.06  # more than in the challenge's data, so that a small set has enough to count
(clean,) = script.datasets()
folder, weights = script.outputs() / "planted", script.outputs() / "fitted.safetensors"
faults = plant(clean, folder, list(KINDS), SHARE, 0)
# The pair and merge models are fitted from nothing, and so know only these labels.
words = "embedding_steps=0", "members=1", "thinnings=1", "folds=2", "steps=3000"
quick = [f"training.{word}" for word in words]
train = sys.executable, "-m", "hdrgroup", "train", folder, "--out", weights, *quick
subprocess.run(train, check=True)

shipped, wrong = script.settings(), {label for fault in faults for label in fault.labels}
fitted = replace(shipped, weights=str(weights))
script.report(faults=len(faults))
trials = {"unfitted": (shipped, 0)} | {f"handicap_{h:g}": (fitted, h) for h in (0, 2, HANDICAP, 6)}
for name, (settings, handicap) in trials.items():
    result = audit(folder, settings, Watcher(), handicap)
    found = among_first(faults, result.findings, math.ceil(2 * SHARE * result.raw.reference_groups))
    others = sum(wrong.isdisjoint(finding.labels) for finding in result.findings)
    listed = among_first(faults, result.findings, math.inf)
    script.report(
        **{
            f"{name}.first": len(found),
            f"{name}.listed": len(listed),
            f"{name}.false_alarms": others,
        }
    )
