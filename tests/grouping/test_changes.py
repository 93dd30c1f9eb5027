import numpy as np

from hdrgroup.grouping.cluster.changes import against_rival, lasting_change
from hdrgroup.grouping.pairs.comparison import map_changes
from hdrgroup.grouping.pairs.tiles import COLUMNS, ROWS


def changes(*doors):
    """A link for each door: the column where it stands, or None for a link with no change."""
    tiles = np.full((len(doors), ROWS, COLUMNS), 0.02, np.float32)
    for link, column in zip(tiles, doors, strict=True):
        if column is not None:
            link[2:5, column : column + 2] = 0.5
    return map_changes(tiles, tiles)


def lasting(across, inside):
    """The greatest change that is in every link across two groups, and is not usual inside them."""
    owners, candidates = np.zeros(len(across), int), np.array([[0, 1], [2, 3]])
    found = lasting_change(changes(*across), owners, changes(*inside), [0, 1], candidates)
    assert not any(unasked for _, unasked in found.values())
    return found["always_peak.tone"][0]


def test_a_door_lasts():
    assert lasting(across=(3, 3, 3), inside=(None, None)) > 2


def test_a_passer_by_does_not():
    assert lasting(across=(1, 5, 9), inside=(None, None)) == 0


def test_leaves_that_move_inside_a_group_do_not():
    assert lasting(across=(3, 3, 3), inside=(3, None)) == 0


def test_a_patch_is_blamed_on_the_link_that_has_it():
    found = against_rival(changes(3), changes(None), np.array([True]))
    assert found["own_patch.edges"] > 2 and found["other_patch.edges"] == 0
