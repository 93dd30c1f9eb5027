"""The record of a promotion, and the refusals that it must get past."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from hdrgroup.errors import HdrGroupError
from hdrgroup.evaluation.compare import compare
from hdrgroup.evaluation.comparison import WORSE, Comparison
from hdrgroup.evaluation.results import Run

log = logging.getLogger(__name__)


@dataclass
class Promotion:
    run: str
    changes: dict[str, tuple[object, object]]  # before and after; for `weights`, their hashes
    force: bool = False
    overridden: list[str] = field(default_factory=list)  # the refusals that `force` set aside
    cpu: dict[str, float] = field(default_factory=dict)  # the score on each data set
    against: dict[str, tuple[Comparison, ...]] = field(default_factory=dict)  # by what ships
    sealed: dict[str, tuple[float, float]] = field(default_factory=dict)  # before and after

    def refuse(self, why: str) -> None:
        if not self.force:
            raise HdrGroupError(f"run {self.run} is not promoted, as {why}. --force overrides this")
        self.overridden.append(why)


def hold_to_all(promotion: Promotion, rivals: Mapping[str, Callable[[], Run]], run: Run) -> None:
    """One rival is enough: edited code may no longer compute what the shipped weights need."""
    for rival, score in rivals.items():
        try:
            comparisons = compare(score(), run)
        except HdrGroupError as error:
            log.warning("%s cannot be scored: %s", rival, error)
        else:
            _hold_to(promotion, rival, comparisons)
    if not promotion.against:
        promotion.refuse("what ships cannot be scored, so the run cannot be held to it")


def _hold_to(promotion: Promotion, rival: str, comparisons: tuple[Comparison, ...]) -> None:
    """More misses are refused even within noise, since the gates count them."""
    promotion.against[rival] = comparisons
    more = 0
    for each in comparisons:  # a lead on fitted data counts for neither side
        lost, (theirs, ours) = len(each.broken) - len(each.fixed), each.fitted
        more += max(lost, 0) if ours else min(lost, 0) if theirs else lost
    if worse := [each for each in comparisons if each.outcome == WORSE]:
        promotion.refuse(f"beside {rival} it is {worse[0]}")
    elif more > 0:
        promotion.refuse(f"it misses more groups than {rival}: {more:,} more")
