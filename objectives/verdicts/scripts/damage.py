"""Does `compare` tell the weights from slightly damaged ones, and ignore mere confidence?

hdrgroup run verdicts scripts/damage.py data/listings --hypothesis TEXT
"""

from candidates import damaged, rescaled, score

from hdrgroup.evaluation.compare import compare
from hdrgroup.grouping.weights import load_weights
from hdrgroup.objectives import script

NOISES, SEEDS, FACTORS = (0.2, 0.35, 0.5), range(5), (0.5, 2, 4)

weights = load_weights(script.settings().weights)
sound, told, praised = score(weights), 0, 0
for noise in NOISES:
    changes = [compare(sound, score(damaged(weights, noise, seed)))[0] for seed in SEEDS]
    print(*(f"noise {noise}: {each}" for each in changes), sep="\n", flush=True)
    unseen = [each for each in changes if each.verdict == "within noise"]
    worse = sum(each.outcome == "worse" for each in unseen)
    told, praised = told + worse, praised + sum(each.outcome == "better" for each in changes)
    script.report(**{f"within_noise_{noise}": len(unseen), f"told_apart_{noise}": worse})

changes = [compare(sound, score(rescaled(weights, factor)))[0] for factor in FACTORS]
print(*(f"odds times {n}: {each}" for n, each in zip(FACTORS, changes, strict=True)), sep="\n")
script.report(
    told_apart=told,
    damage_called_better=praised,
    confidence_called_better=sum(each.outcome == "better" for each in changes),
    confidence_moved_loss=max(abs(each.loss.change) for each in changes),
)
