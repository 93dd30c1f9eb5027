"""The record of a promotion. These fields are the keys of `promotion.json`."""

from dataclasses import dataclass, field

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.comparison import Comparison


@dataclass
class Promotion:
    run: str
    changes: dict[str, tuple[object, object]]  # before and after; for `weights`, their hashes
    force: bool = False
    overridden: list[str] = field(default_factory=list)  # the refusals that `force` set aside
    cpu: dict[str, float] = field(default_factory=dict)  # the score on each data set
    against: dict[str, tuple[Comparison, ...]] = field(default_factory=dict)  # by what ships
    sealed: dict[str, tuple[float, float]] = field(default_factory=dict)  # before and after
    verdicts: dict[str, str] = field(default_factory=dict)  # the judge's words, by what ships
    confirmed: str = ""  # how much of the score the image gave again, in words

    def refuse(self, why: str) -> None:
        if not self.force:
            raise HdrGroupError(f"run {self.run} is not promoted, as {why}. --force overrides this")
        self.overridden.append(why)
