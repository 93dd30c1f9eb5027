"""The cause of a miss in a sentence, with its figure against the setting that it fell short of."""

import math

import numpy as np

from hdrgroup.grouping import Settings


def misjudged(pair_odds: float, odds: float, threshold: float, belong: bool) -> tuple[str, str]:
    """The stage at fault for a wrong merge, or for a wrong refusal if the sides `belong`."""
    chance, bar = _percent(_chance(odds)), _percent(threshold)
    if belong:
        figure = f"The pieces were given a chance of {chance} of being one group, and "
        figure += f"`cluster.threshold` asks for over {bar}."
    else:
        figure = f"It was merged with another group at a chance of {chance}, and "
        figure += f"`cluster.threshold` asks for only {bar}."
    if (odds > 0) == belong:
        return "threshold", f"{figure} At 50% this decision would have been right."
    view = "one view" if pair_odds > 0 else "two views"
    opinion = f"took the deciding frames for {view}, {_percent(_chance(abs(pair_odds)))} sure"
    if (pair_odds > 0) == belong:
        overruled = "but was overruled by the evidence about the whole groups and their rivals"
        return "clustering", f"{figure} The pair model rightly {opinion}, {overruled}."
    return "pair misjudged", f"{figure} The pair model wrongly {opinion}."


def not_shortlisted(similarity: float, settings: Settings) -> str:
    return (
        f"The pieces' nearest frames have a similarity of {similarity:.3f}. `neighbours.count` "
        f"shortlists {settings.neighbours.count} for each photo, and both have as many nearer ones."
    )


def _chance(odds: float) -> float:
    return math.exp(-np.logaddexp(0.0, -float(odds)))


def _percent(share: float) -> str:
    """With enough digits to tell it from 0% and 100%."""
    gap = max(min(share, 1 - share), 1e-16)
    digits = max(0, math.ceil(-math.log10(gap * 100)) + 1)
    text = f"{share * 100:.{digits}f}"
    return f"{text.rstrip('0').rstrip('.') if digits else text}%"
