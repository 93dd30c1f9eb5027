"""The settings of a fit. `configs/train.yaml` holds the values in use, and explains them."""

from dataclasses import dataclass

from hdrgroup.errors import HdrGroupError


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
    wrong_labels: float = 0.0002
    kept_examples: int = 3000
    tuning_steps: int = 600
    tuning_weight: float = 3.0

    def __post_init__(self) -> None:
        if not (self.folds >= 2 and 1 <= self.validated_folds <= self.folds):
            raise HdrGroupError(
                "bad setting: training.folds must be 2 or more, "
                "and training.validated_folds from 1 to that"
            )
        for name in (
            "shard_images",
            "max_examples",
            "kept_examples",
            "tuning_steps",
            "members",
            "width",
            "steps",
        ):
            if getattr(self, name) < 1:
                raise HdrGroupError(f"bad setting: training.{name} must be 1 or more")
        if self.embedding_steps < 0 or self.tuning_weight <= 0:
            raise HdrGroupError(
                "bad setting: training.embedding_steps must be 0 or more, "
                "and training.tuning_weight above 0"
            )
        if not 0 < self.wrong_labels < 0.5:
            raise HdrGroupError("bad setting: training.wrong_labels must be between 0 and 0.5")
