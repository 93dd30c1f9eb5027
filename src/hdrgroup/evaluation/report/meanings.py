"""What the names on the page mean, in a few plain words."""

STATISTICS = {
    "gap": "difference in exposure",
    "crossing": "tones that get darker in the brighter frame",
    "black": "share of the darker frame that is black",
    "white": "share of the brighter frame that is white",
    "overlap": "share of the scene that both frames resolve",
    "lights_missed": "lights of the darker frame that the brighter lacks",
    "lights_chance": "how many of those lights chance would miss",
    "shadows_missed": "shadows of the brighter frame that the darker lacks",
    "shadows_chance": "how many of those shadows chance would miss",
    "shift": "how far the camera moved",
    "zoom": "change of scale",
    "roll": "rotation",
    "stretch": "change of shape",
    "unsettled": "motion left after aligning",
    "parallax": "parts that moved unlike the rest",
    "parallax_peak": "the most that a part moved unlike the rest",
    "correlation": "agreement of the edges",
    "tile_correlation": "agreement of the edges, tile by tile",
    "weak_tiles": "agreement where there is little detail",
    "strong_tiles": "agreement in the best tiles",
    "parallel": "agreement in the edges' directions",
    "typical_tile": "agreement in a typical tile",
    "typical_parallel": "agreement of directions in a typical tile",
    "best_parallel": "agreement of directions in the best tiles",
    "detail": "detail that both frames show",
    "informative": "number of tiles with detail",
    "matching": "number of tiles that match",
    "clashing": "number of tiles that clash",
    "imbalance": "detail that only one frame shows",
    "misfit": "typical disagreement of edges",
    "misfit_spread": "disagreement of edges in the worse tiles",
    "misfit_least": "disagreement of edges in the better tiles",
    "unlike_patch": "likeness of directions in the least alike patch",
    "unlike_least": "unlikeness of directions in the most alike tiles",
    "outline_correlation": "agreement of outlines at the best shift",
    "outline_significance": "how far the best shift stands out from the others",
    "misfit_peak": "disagreement of edges in the worst tiles",
    "misfit_patch": "disagreement of edges in the worst patch",
    "tone_error": "typical disagreement of tone",
    "tone_peak": "disagreement of tone in the worst tiles",
    "tone_patch": "disagreement of tone in the worst patch",
    "residual": "typical difference left after aligning",
    "residual_peak": "largest difference left after aligning",
    "contrast": "contrast of the tones in common",
    "raw_correlation": "agreement of the edges before aligning",
    "raw_tile_correlation": "agreement by tile before aligning",
    "raw_parallel": "agreement of directions before aligning",
}

DRAW_STATISTICS = {
    "mean": "the average draw",
    "p10": "the score that nine draws in ten reach",
    "median": "the middle draw",
    "worst": "the lowest draw",
}


def meaning(name: str) -> str:
    """Of a pair's statistic. One that is not listed goes by its own name."""
    text = STATISTICS.get(name, name.replace("_", " "))
    return text[:1].upper() + text[1:]
