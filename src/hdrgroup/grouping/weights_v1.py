"""The names that version 1 of the weights file leaves out, in its order. They never change."""

FORMAT = "hdrgroup-weights-1"
EMBEDDING = "kernels", "from_exposure", "mixing"

_PAIR = """
gap crossing black white overlap contrast lights_missed lights_chance shadows_missed shadows_chance
raw_correlation raw_tile_correlation shift zoom roll stretch unsettled correlation tile_correlation
detail informative matching clashing weak_tiles strong_tiles imbalance parallax parallax_peak
parallel typical_tile typical_parallel raw_parallel best_parallel misfit misfit_peak misfit_patch
misfit_spread residual residual_peak tone_error tone_peak tone_patch
"""
_SUMMARISED = """
odds similarity shift gap tile_correlation parallax misfit_patch tone_patch misfit_peak tone_peak
"""
_LINK = """
zoom roll misfit tone_error contrast crossing matching parallel typical_tile black white
"""
_EXPOSURES = """
nearest.least nearest.mean nearest.most nearest.reverse darkest brightest smaller.span larger.span
smaller.step larger.step shared
"""
_CHANGE = "always often usual worst always_patch often_patch ever_patch always_peak"


def _each(prefixes: str, names: str) -> list[str]:
    return [f"{prefix}.{name}" for prefix in prefixes.split() for name in names.split()]


def _side(side: str) -> list[str]:
    return [
        *_each(side, "size one two"),
        *_each(f"{side}.mean {side}.most", _SUMMARISED),
        *_each(f"{side}.twins {side}.others", "closeness alike"),
    ]


INPUTS = {
    "pair": _PAIR.split(),
    "merge": [
        *_each("link", _SUMMARISED + _LINK),
        *_each("across.least across.mean across.most", _SUMMARISED),
        *_each("rival", "smaller.odds larger.odds smaller.similarity larger.similarity"),
        *_each("rival.own_patch rival.other_patch", "edges tone"),
        *_side("smaller"),
        *_side("larger"),
        *_each("exposures", _EXPOSURES),
        "across.links",
        *_each(" ".join(_each("change", _CHANGE)), "edges tone"),
    ],
    "confidence": ["closest_call"],
}
