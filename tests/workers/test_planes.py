import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_workers.picture import Picture
from hebbtrack_workers.planes import SNAP, WORKING_PIXELS, shrink, working_shape


def picture(y):
    return Picture(y, y[::2, ::2], y[1::2, 1::2], 1, 0.0, 0.0)


@pytest.mark.parametrize("size", [(1, 1), (160, 120), (641, 479), (768, 576), (1080, 1920), (3840, 2160), (4000, 300)])
def test_every_picture_is_worked_on_at_about_the_same_cost_and_in_its_own_shape(size):
    rows, columns = working_shape(*size)
    assert rows % 2 == columns % 4 == 0
    assert np.sqrt(rows * columns / WORKING_PIXELS) == pytest.approx(1, abs=SNAP + 0.01)
    assert columns / rows == pytest.approx(size[0] / size[1], rel=0.02)


def test_a_size_near_to_a_halved_one_is_just_halved():
    side = 4 * round(np.sqrt(WORKING_PIXELS) * (1 + SNAP / 2) / 4)
    assert working_shape(4 * side, 4 * side) == working_shape(side, side) == (side, side)


@pytest.mark.parametrize(
    "layout",
    [np.copy, np.asfortranarray, lambda y: np.pad(y, ((0, 0), (0, 7)))[:, :-7], lambda y: y[::-1].copy()[::-1]],
    ids=["plain", "turned", "padded", "upside down"],
)
def test_halving_is_the_rounded_mean_of_four_pixels(layout):
    y = np.random.default_rng(0).integers(0, 256, (32, 48), np.uint8)
    luma, u, v = shrink(picture(layout(y)), 16, 24)
    assert_array_equal(luma, np.floor(y.reshape(16, 2, 24, 2).mean(axis=(1, 3)) + 0.5))
    assert_array_equal([u, v], [y[::2, ::2], y[1::2, 1::2]])


@pytest.mark.parametrize("width", [10, 50, 301])
def test_any_other_size_is_interpolated_and_the_planes_stay_in_line(width):
    ramp = np.tile(np.rint(200 * (np.arange(width) + 0.5) / width).astype(np.uint8), (width, 1))
    expected = np.broadcast_to(200 * (np.arange(24) + 0.5) / 24, (3, 16, 24))
    assert_allclose(shrink(picture(ramp), 16, 24)[..., 4:-4], expected[..., 4:-4], atol=3 + 100 / width)


def test_fine_detail_is_averaged_and_not_sampled():
    noise = np.random.default_rng(0).integers(0, 256, (200, 300), np.uint8)
    assert shrink(picture(noise), 16, 24)[0].std() < noise.std() / 5
