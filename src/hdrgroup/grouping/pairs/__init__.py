"""The fourth stage: measures pairs of frames, into a row of named statistics for each."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from hdrgroup.errors import HdrGroupError
from hdrgroup.grouping.arrays import Columns
from hdrgroup.grouping.options import Option, require
from hdrgroup.grouping.pairs.comparison import CHANGES, Comparison, compare_frames
from hdrgroup.grouping.photos import Frames, Photos
from hdrgroup.grouping.photos.read import THUMBNAIL, View

Measured = NDArray[Any]  # (pairs,) of an option's `layout`


@dataclass(frozen=True)
class Statistics(Option):
    OPTIONS: ClassVar[dict[str, str]] = {
        "default": "hdrgroup.grouping.pairs.statistics:Grey",
        "colour": "hdrgroup.grouping.pairs.colour:Colour",
    }
    view: ClassVar[View] = THUMBNAIL  # of `pair.dark.pictures` and `pair.bright.pictures`
    # The merge model sees every statistic of the strongest link between two groups. These it also
    # sees summed up over all the links between them, and over those inside each.
    summarised: ClassVar[tuple[str, ...]] = ()

    steady_shift: float = 0.15
    steady_correlation: float = 0.8

    def __post_init__(self) -> None:
        require(self.steady_shift >= 0, "pairs.steady_shift must be 0 or more")

    def statistics(self, pair: Comparison) -> Columns:
        """A (pairs,) column for each name. They must be finite, even for blank frames."""
        raise NotImplementedError

    @cached_property
    def names(self) -> tuple[str, ...]:
        blank = Photos.unread([Path()], lambda path, view=THUMBNAIL: np.zeros(view.shape, "u1"))
        blank.read(row := np.zeros(1, np.int64))
        frames = blank.frames(row, self.view)
        return tuple(self.statistics(self._compare(frames, frames)))

    @property
    def layout(self) -> np.dtype[Any]:
        return np.dtype([("statistics", "f4", (len(self.names),)), ("changes", "i1", CHANGES)])

    def measure(self, dark: Frames, bright: Frames) -> Measured:
        pair = self._compare(dark, bright)
        columns = self.statistics(pair)
        measured = np.empty(len(pair.motions), self.layout)
        measured["statistics"] = np.column_stack([columns[name] for name in self.names])
        measured["changes"] = pair.changes
        if not (finite := np.isfinite(measured["statistics"]).all(0)).all():
            raise HdrGroupError(f"the statistic {self.names[finite.argmin()]} is not always finite")
        return measured

    def _compare(self, dark: Frames, bright: Frames) -> Comparison:
        return compare_frames(dark, bright, self.steady_shift, self.steady_correlation)
