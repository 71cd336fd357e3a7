import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hebbtrack_workers.colour import from_rgb, to_bgr
from hebbtrack_workers.results import Box
from tests.support.video import colour_card

SEEDED = settings(derandomize=True, deadline=None)
sides = st.integers(1, 40)


@SEEDED
@given(sides, sides, st.tuples(*[st.integers(0, 255)] * 3))
def test_a_colour_survives_the_round_trip_at_any_size(width, height, colour):
    rgb = np.full((height, width, 3), colour, np.uint8)
    picture = from_rgb(rgb, 1, 0.0, 0.0)
    assert picture.u.shape == picture.v.shape == ((height + 1) // 2, (width + 1) // 2)
    np.testing.assert_allclose(to_bgr(picture)[..., ::-1], rgb, atol=3)


def test_the_planes_follow_bt_601_in_limited_range():
    rgb = np.random.default_rng(0).integers(0, 256, (5, 7, 3), np.uint8).repeat(2, 0).repeat(2, 1)
    matrix = np.array([[65.481, 128.553, 24.966], [-37.797, -74.203, 112.0], [112.0, -93.786, -18.214]])
    y, u, v = np.moveaxis(rgb / 255 @ matrix.T + (16, 128, 128), -1, 0)
    picture = from_rgb(rgb, 1, 0.0, 0.0)
    for plane, expected in ((picture.y, y), (picture.u, u[::2, ::2]), (picture.v, v[::2, ::2])):
        np.testing.assert_allclose(plane, expected, atol=1)


def test_a_view_with_reversed_channels_is_taken_too():
    bgr = np.full((4, 4, 3), (200, 30, 30), np.uint8)
    np.testing.assert_allclose(to_bgr(from_rgb(bgr[..., ::-1], 1, 0.0, 0.0)), bgr, atol=3)


def test_a_crop_is_that_part_of_the_whole():
    picture = colour_card(1)[0]
    assert np.array_equal(to_bgr(picture, crop=Box(0.25, 0.25, 0.5, 0.5)), to_bgr(picture)[16:48, 24:72])


@pytest.mark.parametrize(("max_width", "shape"), [(33, (22, 33, 3)), (500, (64, 96, 3))])
def test_it_shrinks_in_proportion_and_never_enlarges(max_width, shape):
    bgr = to_bgr(colour_card(1)[0], max_width)
    assert bgr.shape == shape
    np.testing.assert_allclose(bgr[2, [2, -3]], [(30, 30, 200), (200, 30, 30)], atol=3)


@SEEDED
@given(sides, sides, st.none() | sides, st.builds(Box, *[st.floats(-2, 2)] * 4))
def test_any_crop_gives_some_pixels(width, height, max_width, crop):
    bgr = to_bgr(from_rgb(np.zeros((height, width, 3), np.uint8), 1, 0.0, 0.0), max_width, crop)
    assert 1 <= bgr.shape[0] <= height
    assert 1 <= bgr.shape[1] <= min(width, max_width or width)
