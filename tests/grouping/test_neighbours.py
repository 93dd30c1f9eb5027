import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from hdrgroup.grouping import Watcher
from hdrgroup.grouping.device import select
from hdrgroup.grouping.neighbours import find_neighbours
from hdrgroup.grouping.settings import NeighbourSettings


@settings(deadline=None, max_examples=20)
@given(count=st.integers(0, 400), keep=st.integers(1, 16), seed=st.integers(0, 99))
def test_the_shortlist_holds_what_brute_force_finds(count, keep, seed):
    vectors = np.random.default_rng(seed).integers(-30, 64, (count, 288), np.int8)
    found = find_neighbours(vectors, NeighbourSettings(count=keep), select("auto"), Watcher())
    pairs = set(map(tuple, found.pairs.tolist()))
    assert len(pairs) == len(found.pairs) <= count * keep
    assert (np.diff(found.similarities) <= 0).all()
    products = vectors.astype(np.int64) @ vectors.T.astype(np.int64)
    for row, scores in enumerate(products):
        cut = np.sort(scores)[::-1][keep + 1] if count > keep + 1 else 0
        for other in np.flatnonzero(scores > cut):
            assert other == row or (min(row, other), max(row, other)) in pairs
