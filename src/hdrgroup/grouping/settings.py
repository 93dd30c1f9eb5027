"""The pipeline's settings. `configs/` holds the values in use, and explains them."""

from dataclasses import dataclass, field

from hdrgroup.grouping.cluster import Clusterer
from hdrgroup.grouping.device import Device, select
from hdrgroup.grouping.embed import Embedding
from hdrgroup.grouping.neighbours import NeighbourSettings
from hdrgroup.grouping.options import require
from hdrgroup.grouping.pairs import Statistics


@dataclass(frozen=True)
class Settings:
    device: str = "auto"
    workers: int = 0
    weights: str = ""
    embedding: Embedding = field(default_factory=lambda: Embedding.named()())
    neighbours: NeighbourSettings = field(default_factory=NeighbourSettings)
    pairs: Statistics = field(default_factory=lambda: Statistics.named()())
    cluster: Clusterer = field(default_factory=lambda: Clusterer.named()())
    arrays: str = "auto"

    def __post_init__(self) -> None:
        require(self.workers >= 0, "workers must be 0 or more")

    def select_device(self) -> Device:
        return select(self.device, self.workers, self.arrays)
