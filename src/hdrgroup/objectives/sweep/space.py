"""Reads Hydra's override grammar into the axes of a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import cast

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override, RangeSweep
from hydra.errors import HydraException

from hdrgroup.config import CONFIGS, is_override
from hdrgroup.errors import HdrGroupError

MAX_TRIALS = 10_000

Point = dict[str, str]  # a value for each axis, as an override spells it


@dataclass(frozen=True)
class Axis:
    key: str
    values: tuple[str, ...] = ()  # empty for an interval
    ends: tuple[float, float] = (0, 0)  # an interval's, which are ints if it is of whole numbers
    ordered: bool = False  # whether the values are a range, so that neighbours are alike
    log: bool = False


def read_space(words: Sequence[str]) -> tuple[list[str], list[Axis]]:
    """The words that every trial shares, and the axes."""
    fixed, axes = [], []
    with hydra.initialize_config_dir(str(CONFIGS), version_base="1.3"):
        parser = OverridesParser.create(GlobalHydra.instance().config_loader())  # for glob()
        for word in words:
            try:
                override = parser.parse_overrides([word])[0] if is_override(word) else None
                if override and override.is_sweep_override():
                    axes.append(_axis(override))
                else:
                    fixed.append(word)
            except HydraException as error:
                cause = " ".join(str(error).split("See https")[0].split())
                raise HdrGroupError(
                    f"cannot read {word} ({cause}): write key=a,b or 'key=range(1,5)'"
                ) from error
    if not axes:
        raise HdrGroupError("nothing is swept: give a setting several values, as in key=a,b,c")
    keys = [axis.key for axis in axes] + [word.split("=")[0] for word in fixed]
    for axis in axes:
        if keys.count(axis.key) > 1:
            raise HdrGroupError(f"{axis.key} is given twice: keep one")
    return fixed, axes


def overrides(point: Point) -> list[str]:
    return [f"{key}={value}" for key, value in point.items()]


def _axis(override: Override) -> Axis:
    key, sweep = override.get_key_element(), override.value()
    if isinstance(sweep, IntervalSweep):
        low, high = cast(tuple[float, float], (sweep.start, sweep.end))
        log = "log" in sweep.tags
        if not low < high or (log and low <= 0):
            rule = "rise, and start above 0" if log else "rise"
            raise HdrGroupError(f"the interval of {key} must {rule}: change its ends")
        return Axis(key, ends=(low, high), log=log)
    values = list(islice(override.sweep_string_iterator(), MAX_TRIALS + 1))
    ordered = isinstance(sweep, RangeSweep)
    if isinstance(sweep, RangeSweep) and not all(value.lstrip("-").isdigit() for value in values):
        # Hydra's sums drift, to 0.30000000000000004, or to just short of the end that is left out.
        numbers = [round(float(value), 12) for value in values]
        values = [str(number) for number in numbers if number != sweep.stop]
    if not 1 <= len(values) <= MAX_TRIALS:
        raise HdrGroupError(f"{override.input_line} must have from 1 to {MAX_TRIALS:,} values")
    return Axis(key, tuple(dict.fromkeys(values)), ordered=ordered)
