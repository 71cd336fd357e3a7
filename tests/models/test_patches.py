import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hebbtrack_models.patches import PATCH_COLUMNS, PATCH_ROWS, WIDENING, cut
from tests.models.drawing import COLUMNS, ROWS, join, window


@pytest.mark.parametrize("place", [(80.3, 60.1), (2.3, 3.1), (158.3, 118.1), (-70.3, 60.1)])
@pytest.mark.parametrize("step", [1, 2])
def test_a_patch_is_the_nearest_pixels_and_its_mask_only_those_that_it_owns(place, step):
    images = np.random.default_rng(0).integers(0, 256, (5, ROWS, COLUMNS), np.uint8)
    images[4] %= 3
    patches, masks = cut(
        images[:3], images[3], images[4], join(window(9, 9, 9, 9), window(*place, 17, 47)), np.array([1]), step
    )
    xs = np.floor(place[0] + WIDENING * 17 * ((np.arange(PATCH_COLUMNS) + 0.5) / PATCH_COLUMNS - 0.5)).astype(int)
    ys = np.floor(place[1] + 47 * ((np.arange(PATCH_ROWS) + 0.5) / PATCH_ROWS - 0.5)).astype(int)
    expected = np.pad(images, ((0, 0), (99, 99), (99, 99)))[:, ys[:, None] + 99, xs + 99]
    assert_array_equal(patches[0, ::step, ::step], np.moveaxis(expected[:3], 0, -1)[::step, ::step])
    assert_array_equal(masks[0, ::step, ::step], (expected[3] * (expected[4] == 2))[::step, ::step])
