"""Fine-tunes a classifier without forgetting.

A classifier keeps a few thousand of the rows that it was fitted on. While it learns the new rows,
it is held to the answers that it gave on those.
"""

from collections.abc import Callable, Iterator, Sequence

import mlx.core as mx
import numpy as np
from sklearn.linear_model import Ridge

from hdrgroup.grouping.arrays import Floats, Mask, named
from hdrgroup.grouping.models import Classifier, forward
from hdrgroup.training.examples import Examples
from hdrgroup.training.perceptrons import BATCH, Batches, Layers, Scaling, descend
from hdrgroup.training.settings import TrainingSettings

LEARNING_RATE = 0.003
DECAY = 1.0  # towards the classifier that it starts from
SURE_ROWS = 0.002  # the weight of a squared change of log odds, which holds sure answers too


def tune_classifier(
    start: Classifier,
    rehearsed: Classifier,
    sources: Sequence[Examples],
    settings: TrainingSettings,
) -> Classifier:
    """`rehearsed` lends its examples: it is `start`, unless that keeps none."""
    if not (sources := [source for source in sources if len(source)]):
        return start
    new = Examples.join(sources)
    start(named(new.names, new.rows[:1]))  # an input that is missing is an error
    old, known = _old_rows(rehearsed, new)
    # A new input that hardly varies in these rows may vary in others: it must not be blown up.
    scaling = Scaling(old.mean(0), np.where(known, old.std(0) + 1e-3, new.rows.std(0) + 0.1))
    first = np.zeros((len(start.layers[0]), len(new.names), start.layers[0].shape[2]), np.float32)
    first[:, [*map(new.names.index, start.inputs)]] = start.layers[0]
    teacher = scaling.unfolded([first, *start.layers[1:]])
    batches = Batches(scaling(new.rows), new.same, np.ones(len(new)), settings)
    standard, share = scaling(old), settings.tuning_weight * len(new) / len(old)

    def changed(changes: Layers) -> Layers:
        return [layer + change for layer, change in zip(teacher, changes, strict=True)]

    def losses(changes: Layers, steps: int) -> Iterator[Callable[[Layers], mx.array]]:
        for learning in batches.losses(changed(changes), steps):

            def loss(
                changes: Layers, learning: Callable[[Layers], mx.array] = learning
            ) -> mx.array:
                rows = batches.noisy(standard[batches.random.integers(len(old), size=BATCH)])
                was, now = forward(teacher, rows), forward(changed(changes), rows)
                drift = mx.logaddexp(0, now) - mx.sigmoid(was) * now + SURE_ROWS * (now - was) ** 2
                return drift.mean() + share * learning(changed(changes))

            yield loss

    nothing = [mx.zeros_like(layer) for layer in teacher]
    rate = LEARNING_RATE * min(len(new) / len(old), 1)  # Adam takes full steps on any evidence
    layers = changed(descend(nothing, losses, settings.tuning_steps, rate, DECAY))
    # Some of the new rows are kept too, so that the next fine-tuning does not forget these.
    fresh = new.rows[batches.telling(layers, min(len(new) // 30, settings.kept_examples // 3))]
    kept = np.vstack([fresh, batches.random.permutation(old)])[: settings.kept_examples]
    return Classifier(new.names, scaling.folded(layers), kept.astype("f2"))


def _old_rows(rehearsed: Classifier, new: Examples) -> tuple[Floats, Mask]:
    """Its examples in the new columns, and which of those it had. The rest are predicted."""
    known = np.isin(new.names, rehearsed.inputs)
    theirs = named(rehearsed.inputs, np.asarray(rehearsed.examples, np.float32))
    given = np.column_stack([theirs[name] for name in np.compress(known, new.names)])
    rows = np.empty((len(given), len(known)), np.float32)
    rows[:, known] = given
    if not known.all():
        scaling = Scaling(given.mean(0), given.std(0) + 1e-3)
        ridge = Ridge(30).fit(scaling(new.rows[:, known]), new.rows[:, ~known])
        rows[:, ~known] = ridge.predict(scaling(given)).reshape(len(rows), -1)
    return rows, known
