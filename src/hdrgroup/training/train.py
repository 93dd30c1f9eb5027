"""Fits the models, validates them on places that they did not see, and calibrates confidence."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from hdrgroup import grouping
from hdrgroup.datasets.manifest import Dataset
from hdrgroup.files import replacing, write_text
from hdrgroup.grouping import Settings, Watcher
from hdrgroup.grouping.arrays import Floats
from hdrgroup.grouping.device import select
from hdrgroup.grouping.embed import Embedder
from hdrgroup.grouping.models import Classifier, Models
from hdrgroup.grouping.pairs import PairTable
from hdrgroup.grouping.pipeline import group_rows
from hdrgroup.stage_cache import StageCache, content_hash, fingerprint
from hdrgroup.training.contrastive import draw_siblings, fit_network
from hdrgroup.training.lessons import Examples, draw_lessons, teach
from hdrgroup.training.perceptrons import fit_classifier
from hdrgroup.training.settings import TrainingSettings
from hdrgroup.training.shards import Shard, cut_shards
from hdrgroup.training.validation import calibrate, judge_fold


@dataclass(frozen=True)
class Trained:
    models: Models  # fitted on every place
    held_out: pd.DataFrame  # `judge_fold` of each validated fold, by models that did not see it

    def save(self, weights: Path) -> None:
        self.models.save(weights)
        record = {"version": 1, "photos": self.held_out.to_dict("records")}
        write_text(weights.with_suffix(".held-out.json"), json.dumps(record))


class Trainer:
    """Walks the shards one at a time, so that memory holds one shard and the capped examples."""

    def __init__(
        self,
        datasets: Sequence[Dataset],
        settings: Settings,
        training: TrainingSettings,
        cache: StageCache,
        say: Callable[[str], None] = print,
    ) -> None:
        self.settings, self.training, self.cache, self.say = settings, training, cache, say
        self.device = select(settings.device, settings.workers)
        self.shards = cut_shards(datasets, training)
        folders = [Path(file).parent for file in (grouping.__file__, __file__)]
        key = fingerprint(
            [path for folder in folders for path in sorted(folder.glob("*.py"))],
            [(data.group, data.place, *map(content_hash, data.paths)) for data in datasets],
            replace(settings, workers=0, weights="", device=self.device.kind),
            replace(training, validated_folds=1),
        )
        self.checkpoints = cache.folder / f"training-{key}"

    def train(self) -> Trained:
        judged = []
        for fold in range(self.training.validated_folds):
            models = self.fit(without_fold=fold)
            for shard, table in self._open(models.embedding):  # fitted places stay, as strangers
                result = group_rows(table, np.arange(len(shard.rows)), models, self.settings)
                judged.append(judge_fold(shard, result, fold))
        held_out = pd.concat(judged, ignore_index=True)
        return Trained(replace(self.fit(), confidence=calibrate(held_out)), held_out)

    def fit(self, without_fold: int | None = None) -> Models:
        """Each model is taught on the situations that the models before it lead to."""
        network = self._step("embedding", without_fold, lambda: self._embedding(without_fold))

        def taught(
            name: str, pair: Classifier | None = None, merge: Classifier | None = None
        ) -> Classifier:
            def fit() -> list[Floats]:
                lessons = self._examples(without_fold, network, pair, merge, "merge" in name)
                sources = list(lessons)
                return fit_classifier(sources, self._weights(sources), self.training).layers

            return Classifier(self._step(name, without_fold, fit))

        pair = taught("pair", taught("draft pair"))
        merge = taught("merge", pair, taught("draft merge", pair))
        return Models(network, pair, merge, confidence=Classifier.line(1, 0))

    def _step(
        self, name: str, without_fold: int | None, fit: Callable[[], list[Floats]]
    ) -> list[Floats]:
        places = "every place" if without_fold is None else f"all but fold {without_fold + 1}"
        checkpoint = self.checkpoints / f"{name} on {places}.npz".replace(" ", "-")
        self.say(f"{'resuming after' if checkpoint.exists() else 'fitting'} {name}, on {places}")
        if not checkpoint.exists():
            fitted = fit()
            with replacing(checkpoint) as scratch:
                np.savez(scratch, *fitted)
        with np.load(checkpoint) as layers:
            return list(layers.values())

    def _embedding(self, without_fold: int | None) -> list[Floats]:
        most = self.training.embedding_images // len(self.shards)
        siblings = [
            draw_siblings(
                table.photos,
                shard.usable(table.photos, without_fold),
                shard.groups,
                most,
                self.settings,
            )
            for shard, table in self._open(None)
        ]
        return fit_network(siblings, self.training)

    def _examples(
        self,
        without_fold: int | None,
        network: list[Floats],
        pair: Classifier | None,
        merge: Classifier | None,
        of_merges: bool,
    ) -> Iterator[Examples]:
        """From each shard, examples for the pair model or for the merge model."""
        random = np.random.default_rng(self.training.seed)
        for shard, table in self._open(network):
            rows = shard.usable(table.photos, without_fold)
            lessons = draw_lessons(table, rows, shard.groups, self.training, self.settings)
            taught = [teach(table, lesson, pair, merge, self.settings) for lesson in lessons]
            examples = Examples.join([merges if of_merges else pairs for pairs, merges in taught])
            cap = self.training.max_examples // len(self.shards)
            kept = random.permutation(len(examples.same))[:cap]
            yield Examples(examples.rows[kept], examples.same[kept])

    def _weights(self, sources: list[Examples]) -> list[float]:
        """A data set's say grows with the root of its size, so a small real one is not drowned."""
        totals: Counter[Path] = Counter()
        for shard, source in zip(self.shards, sources, strict=True):
            totals[shard.dataset.folder] += len(source.same)
        return [(totals[shard.dataset.folder] + 1) ** -0.5 for shard in self.shards]

    def _open(self, network: list[Floats] | None) -> Iterator[tuple[Shard, PairTable]]:
        embedding = self.settings.embedding
        embedder = Embedder(
            embedding if network else replace(embedding, kind="edges"), network or []
        )
        for shard in self.shards:
            with self.cache.table(
                shard.paths, self.settings, self.device, Watcher(), embedder
            ) as table:
                yield shard, table
