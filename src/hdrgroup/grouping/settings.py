"""The pipeline's settings. `configs/` holds the values in use."""

import math
from dataclasses import dataclass, field
from typing import Literal

from hdrgroup.errors import HdrGroupError


def _require(holds: bool, rule: str) -> None:
    if not holds:
        raise HdrGroupError(f"bad setting: {rule}")


@dataclass(frozen=True)
class EmbeddingSettings:
    kind: Literal["learned", "edges"] = "learned"
    edge_floor: float = 0.012  # a slope of log brightness below this is noise, not an edge

    def __post_init__(self) -> None:
        _require(self.edge_floor > 0, "embedding.edge_floor must be above 0")


@dataclass(frozen=True)
class NeighbourSettings:
    count: int = 16  # enough to see past the repeats of one exposure in a group of 25

    def __post_init__(self) -> None:
        _require(1 <= self.count <= 64, "neighbours.count must be from 1 to 64")


@dataclass(frozen=True)
class PairSettings:
    steady_shift: float = 0.15  # pixels of thumbnail; a pair that moved more is aligned
    steady_correlation: float = 0.8  # and so is one that correlates less

    def __post_init__(self) -> None:
        _require(self.steady_shift >= 0, "pairs.steady_shift must be 0 or more")


@dataclass(frozen=True)
class ClusterSettings:
    threshold: float = 0.5  # groups merge when the probability that they are one exceeds this
    rivals: int = 4  # the most groups that a group is compared with at a time
    witnesses: int = 3  # pairs of frames measured between two groups
    settled: float = 8.0  # a pair with log odds beyond this, either way, needs no other witness
    min_similarity: float = 0.5  # groups less alike than this are not compared...
    stray_size: int = 2  # ...unless one has at most this many frames...
    faint_exposure: float = 2.5  # ...or only frames this dark or bright, which hears more rivals

    def __post_init__(self) -> None:
        _require(0 < self.threshold < 1, "cluster.threshold must be between 0 and 1")
        _require(self.rivals >= 1, "cluster.rivals must be 1 or more")
        _require(self.witnesses >= 1, "cluster.witnesses must be 1 or more")

    @property
    def bar(self) -> float:
        """The threshold as log odds."""
        return math.log(self.threshold / (1 - self.threshold))


@dataclass(frozen=True)
class Settings:
    device: str = "auto"  # auto, cpu or gpu
    workers: int = 0  # threads; 0 is one for each usable core
    weights: str = ""  # a file from `hdrgroup train`; empty for the shipped one
    embedding: EmbeddingSettings = field(default_factory=EmbeddingSettings)
    neighbours: NeighbourSettings = field(default_factory=NeighbourSettings)
    pairs: PairSettings = field(default_factory=PairSettings)
    cluster: ClusterSettings = field(default_factory=ClusterSettings)

    def __post_init__(self) -> None:
        _require(self.workers >= 0, "workers must be 0 or more")
