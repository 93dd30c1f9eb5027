from dataclasses import replace

import cv2
import numpy as np
import pytest

from hdrgroup.datasets.synthetic.camera import draw_camera
from hdrgroup.datasets.synthetic.photographer import shoot_take
from hdrgroup.datasets.synthetic.plan import SHARES, Take
from hdrgroup.datasets.synthetic.rooms import Room
from hdrgroup.datasets.synthetic.scene import Move, mid_level


@pytest.fixture(scope="module")
def room():
    return Room(np.random.default_rng(1))


def set_up(room, seed):
    rng = np.random.default_rng(seed)
    camera = replace(draw_camera(rng), size=(480, 320))
    return room.compose(seed % 5, camera.canvas, rng), camera, rng


def decode(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)


@pytest.mark.parametrize("take", SHARES, ids=str)
def test_every_case_gives_its_groups(room, take):
    attempts = (shoot_take(take, *set_up(room, seed)) for seed in range(10))
    brackets = next(filter(None, attempts))

    least, most = {"single": (1, 1), "repeated": (2, 25), "changed": (3, 7), "flash": (2, 9)}.get(
        take.case, (1 if take.groups == 2 else 2, 7)
    )
    assert len(brackets) == take.groups
    assert all(least <= len(bracket) <= most for bracket in brackets)


@pytest.mark.parametrize("seed", range(5))
def test_the_ends_of_the_usable_range_are_extreme_but_within_the_limits(room, seed):
    view, camera, rng = set_up(room, seed)
    radiance = view.radiance(Move())
    light = camera.through_lens(radiance, 0.18 / mid_level(radiance))
    dark, bright = (
        decode(camera.jpeg(camera.sense(light[36:-36, 36:-36], stops), rng))
        for stops in camera.usable_stops(light)
    )
    assert dark.mean() < camera.curve[0] + 12
    assert (dark <= camera.curve[0] + 8).mean() <= 0.999
    assert 0.6 < (bright >= 245).mean() <= 0.98


def test_a_change_that_does_not_show_is_not_labelled(room):
    view, camera, rng = set_up(room, 0)

    class Unchanged:
        radiance = view.radiance

        def changed(self, rng):
            return view.radiance(Move())

    assert shoot_take(Take("changed", 2), Unchanged(), camera, rng) == []


def test_a_step_has_parallax_and_a_pan_has_none(room):
    view, _, _ = set_up(room, 0)
    level = mid_level(view.radiance(Move()))

    def picture(move):
        return cv2.convertScaleAbs(np.sqrt(view.radiance(move)[..., 1] / level), alpha=100)

    def distance_from_a_homography(move):
        before = picture(Move())
        start = cv2.goodFeaturesToTrack(before, 200, 0.01, 8)
        end, found, _ = cv2.calcOpticalFlowPyrLK(before, picture(move), start, None)
        start, end = start[found[:, 0] == 1], end[found[:, 0] == 1]
        homography, _ = cv2.findHomography(start, end, cv2.RANSAC, 1)
        error = np.linalg.norm(cv2.perspectiveTransform(start, homography) - end, axis=2)
        return np.percentile(error, 70)

    pan, step = (distance_from_a_homography(Move(0.02, stepped=s)) for s in (False, True))
    assert step > 2 * pan
