import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models import steadying
from tests.models.drawing import COLUMNS, ROWS, blank, box, paving


def view(dx=0.0, dy=0.0, seed=0):
    """Of a wall of smooth checks, moved right and down."""
    across, down = cv2.GaussianBlur(np.random.default_rng(seed).uniform(10, 110, (2, 300)), (7, 1), 1.0)
    xs, ys, places = np.arange(COLUMNS) + 50 - dx, np.arange(ROWS) + 50 - dy, np.arange(300)
    return np.rint(np.interp(xs, places, across) + np.interp(ys, places, down)[:, None]).astype(np.uint8)


def shift(luma):
    return list(map(steadying.shift, steadying.profiles(luma), steadying.profiles(view())))


def test_profiles_are_the_slopes_of_the_sums_per_unit_of_brightness():
    for axis, profile in enumerate(steadying.profiles(view())):
        assert_allclose(profile, np.diff(view().sum(axis=axis) / view().sum()), atol=1e-8)


@pytest.mark.parametrize("by", [(0, 0), (3, 0), (-2, 5), (1.5, -0.5)])
def test_a_shift_is_measured_in_any_light(by):
    assert_allclose(shift(view(*by)), by, atol=0.2)
    assert_allclose(shift(view(*by) // 2), by, atol=0.2)


def test_a_target_or_a_blank_picture_is_no_shift():
    assert shift(view() | box(80, 60, 10, 30)) == shift(blank()) == [0, 0]


def test_moving_fills_the_open_strip_from_the_filler():
    expected = paving(1)
    expected[:, :-2, 3:] = paving()[:, 2:, :-3]
    assert_array_equal(steadying.moved_by(paving(), 3.0, -2.0, paving(1))[:, :-3, :-1], expected[:, :-3, :-1])


def test_upset_is_the_share_of_the_tiles_that_changed_and_are_not_held():
    top_half = box(COLUMNS / 2, ROWS / 4, COLUMNS, ROWS / 2)
    assert steadying.upset(top_half, blank()) == pytest.approx(0.5, abs=0.5 / steadying.TILES)
    assert steadying.upset(top_half, top_half // 255) == 0


def test_a_view_is_the_same_in_other_light_and_not_when_turned():
    model = view().astype(np.float32)
    assert steadying.same_view(view() // 2, model)
    assert not steadying.same_view(view(seed=1), model)
