"""`hdrgroup train`: labelled data sets in, a weights file out."""

import argparse
from pathlib import Path

from hdrgroup.api import choose_device
from hdrgroup.config import build, compose, split_words, take_executor
from hdrgroup.datasets.manifest import load_dataset
from hdrgroup.errors import HdrGroupError
from hdrgroup.files import check_writable
from hdrgroup.grouping import Settings
from hdrgroup.stage_cache import StageCache
from hdrgroup.training.settings import TrainingSettings
from hdrgroup.training.train import Trainer
from hdrgroup.training.validation import scores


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
    print(choose_device(settings))

    with where.open() as executor:
        cache = StageCache(executor=executor)
        trained = Trainer(datasets, settings, training, cache).train()
    trained.save(args.out)
    print(
        f"\nOn places left out of the fit ({training.validated_folds} of {training.folds} folds):"
    )
    for folder, groups, misses, score in scores(trained.held_out).itertuples():
        print(f"  {score:7.2%}  {misses:,} missed of {groups:,} groups  {folder}")
    print(f"wrote {args.out}; use it with weights={args.out}")
