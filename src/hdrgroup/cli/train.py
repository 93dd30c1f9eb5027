"""`hdrgroup train`: labelled data sets in, a weights file out."""

import argparse
import logging
from dataclasses import replace
from pathlib import Path

from hdrgroup.api import choose_device
from hdrgroup.cli.progress import counting
from hdrgroup.config import build, compose, split_words, take_executor
from hdrgroup.datasets.manifest import Dataset, load_dataset
from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.suite import refuse_to_fit
from hdrgroup.files import check_writable
from hdrgroup.grouping import Settings
from hdrgroup.objectives.held import held_folders
from hdrgroup.objectives.workspace import BASELINE, Objective, all_objectives, open_objective
from hdrgroup.stage_cache import StageCache
from hdrgroup.training.fine_tune import FineTuner
from hdrgroup.training.settings import TrainingSettings
from hdrgroup.training.train import Trainer
from hdrgroup.training.validation import scores

ENOUGH_GROUPS = 2000  # to train from nothing

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs="+", metavar="DIR|key=value", help="a labelled data set, or a setting"
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("objectives/baseline/artifacts/weights.safetensors"),
        metavar="FILE",
        help="where to write the weights (default: %(default)s)",
    )
    parser.add_argument(
        "--from",
        dest="start",
        metavar="shipped|FILE",
        help="fine-tune these weights, which takes far less data and time than starting anew",
    )
    parser.add_argument(
        "--objective",
        metavar="SLUG",
        help="with --from, judge on this goal's sets too (default: the one that holds --out)",
    )


def run(args: argparse.Namespace) -> None:
    where, words = take_executor(args.words)
    folders, overrides = split_words(words)
    datasets = [load_dataset(folder).with_errata() for folder in folders]
    if not datasets:
        raise HdrGroupError("name a data set to train on: `hdrgroup data render` makes one")
    values = compose("train", overrides)
    training = build(TrainingSettings, values.pop("training"), "training")
    settings = build(Settings, values)
    check_writable(args.out)
    refuse_to_fit(datasets)
    print(choose_device(settings))

    with where.open() as executor:
        cache = StageCache(executor=executor)
        if args.start:
            settings = replace(settings, weights="" if args.start == "shipped" else args.start)
            held = held_folders(_objective(args), counting=counting)
            _fine_tune(datasets, settings, training, cache, args.out, held)
        else:
            _train(datasets, settings, training, cache, args.out)
    print(f"wrote {args.out}; use it with weights={args.out}")


def _objective(args: argparse.Namespace) -> Objective | None:
    if args.objective:
        return open_objective(args.objective)
    homes = (each for each in all_objectives() if each.slug != BASELINE)
    return next((e for e in homes if args.out.resolve().is_relative_to(e.folder.resolve())), None)


def _train(
    datasets: list[Dataset],
    settings: Settings,
    training: TrainingSettings,
    cache: StageCache,
    out: Path,
) -> None:
    if (count := sum(len(set(dataset.group)) for dataset in datasets)) < ENOUGH_GROUPS:
        log.warning(
            f"{count:,} groups are too few to train from nothing, which takes {ENOUGH_GROUPS:,} or "
            "more: add `--from shipped` to fine-tune the shipped weights instead"
        )
    trained = Trainer(datasets, settings, training, cache).train()
    trained.save(out)
    print(
        f"\nOn places left out of the fit ({training.validated_folds} of {training.folds} folds):"
    )
    for folder, groups, misses, score in scores(trained.held_out).itertuples():
        print(f"  {score:7.2%}  {misses:,} missed of {groups:,} groups  {folder}")


def _fine_tune(
    datasets: list[Dataset],
    settings: Settings,
    training: TrainingSettings,
    cache: StageCache,
    out: Path,
    held: list[Path],
) -> None:
    folds = max(min(training.folds, len({p for dataset in datasets for p in dataset.place})), 2)
    training = replace(training, folds=folds, validated_folds=min(training.validated_folds, folds))
    tuner = FineTuner(datasets, settings, training, cache)
    (tuned := tuner.fit()).save(out)
    lines = tuner.verdict(tuned, held).lines()
    print("\nBeside the weights that they started from", "", *lines, sep="\n")
