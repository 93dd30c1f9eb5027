"""The settings of a fit. `configs/train.yaml` holds the values in use, and explains them."""

from dataclasses import dataclass, fields
from typing import Literal

from hdrgroup.grouping.options import require

Part = Literal["embedding", "network", "pair", "merge"]

_MAY_BE_ZERO = (
    *("seed", "thinnings", "embedding_steps", "input_noise"),
    *("weight_decay", "wrong_labels", "augmentation"),
)


@dataclass(frozen=True)
class TrainingSettings:
    seed: int = 0
    folds: int = 5
    validated_folds: int = 1
    shard_images: int = 8000
    thinnings: int = 2
    max_examples: int = 600_000
    embedding_steps: int = 1500
    embedding_images: int = 60_000
    members: int = 4
    width: int = 48
    steps: int = 6000
    input_noise: float = 0.15
    weight_decay: float = 0.3
    wrong_labels: float = 0.015
    kept_examples: int = 3000
    tuning_steps: int = 600
    tuning_weight: float = 0.3
    parts: tuple[Part, ...] = ()
    schedule: Literal["cosine", "linear", "constant"] = "cosine"
    augmentation: float = 1.0
    batch: int = 256
    learning_rate: float = 0.006
    tuning_rate: float = 0.003
    embedding_batch: int = 256
    embedding_rate: float = 0.006
    network_steps: int = 2000
    network_batch: int = 64
    network_rate: float = 0.005
    network_pairs: int = 200_000

    def __post_init__(self) -> None:
        for name in (each.name for each in fields(self) if each.type in (int, float)):
            if name in _MAY_BE_ZERO:
                require(getattr(self, name) >= 0, f"training.{name} must be 0 or more")
            else:
                require(getattr(self, name) > 0, f"training.{name} must be above 0")
        require(
            self.folds >= max(2, self.validated_folds),
            "training.folds must be 2 or more, and training.validated_folds from 1 to that",
        )
        require(self.wrong_labels < 0.5, "training.wrong_labels must be below 0.5")
        require(self.augmentation <= 1, "training.augmentation must be from 0 to 1")
