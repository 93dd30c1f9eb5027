"""The data set that is scored when none is named."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from hdrgroup.datasets.manifest import MANIFEST
from hdrgroup.datasets.synthetic.shoot import FORMAT_VERSION, RECIPE, render
from hdrgroup.errors import HdrGroupError
from hdrgroup.files import load

FIRST_SEED = 1000  # those below are kept for training


@dataclass(frozen=True)
class DefaultSet:
    folder: str = "data/default"
    groups: int = 1500
    seed: int = FIRST_SEED

    def __post_init__(self) -> None:
        if self.seed < FIRST_SEED:
            raise HdrGroupError(
                f"bad setting: dataset.seed must be {FIRST_SEED} or more; the rest are for training"
            )

    def ready(
        self, on_progress: Callable[[int, int], None] | None = None, root: Path = Path()
    ) -> Path:
        """Its folder, after rendering it if that has not been done."""
        folder = root / self.folder
        if not ((folder / MANIFEST).exists() and (folder / RECIPE).exists()):
            render(folder, self.groups, self.seed, on_progress=on_progress)
        recipe = load(folder / RECIPE, dict[str, object], "delete its folder", FORMAT_VERSION)
        if recipe.get("hard"):
            raise HdrGroupError(f"{folder} holds a hard set: set dataset.folder to a new folder")
        if (recipe["groups"], recipe["seed"]) != (self.groups, self.seed):
            raise HdrGroupError(
                f"{folder} holds {recipe['groups']} groups of seed {recipe['seed']}: "
                "set dataset.folder to a new folder for another set"
            )
        return folder
