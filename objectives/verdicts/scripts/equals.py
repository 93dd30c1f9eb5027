"""How often does `compare` claim a difference between candidates that were made alike?

    hdrgroup run verdicts scripts/equals.py data/listings --hypothesis TEXT

Each kind has 15 candidates, and the first 100 of their 105 pairs are compared.
"""

import random
from itertools import combinations, islice, product

from candidates import damaged, members, score

from hdrgroup.evaluation.compare import compare
from hdrgroup.grouping.weights import load_weights
from hdrgroup.objectives import script

COUNT = 15

weights = load_weights(script.settings().weights)
size = len(weights.merge.layers[0])
halves = [*product(combinations(range(size), size // 2), repeat=2)]
kinds = {
    "jittered": [damaged(weights, 0.1, seed) for seed in range(COUNT)],
    "half_ensembles": [members(weights, *each) for each in random.Random(0).sample(halves, COUNT)],
}
for kind, candidates in kinds.items():
    runs = [*map(score, candidates)]
    print(kind, *(f"{run.datasets[0].loss:.4f}" for run in runs), flush=True)
    changes = [compare(*pair)[0] for pair in islice(combinations(runs, 2), 100)]
    claims = sum(each.outcome != "inconclusive" for each in changes)
    script.report(**{f"{kind}_claims": claims, f"{kind}_ties": sum(each.tie for each in changes)})
