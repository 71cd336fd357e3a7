import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models.learners import dense_sift

RANDOM_IMAGES = np.random.default_rng(0).integers(256, size=(3, 50, 50), dtype=np.uint8)


def histograms(image):
    """Rows and columns of points, then each point's 16 cells of 8 directions."""
    return dense_sift.describe(image[None]).reshape(4, 3, 16, 8)


def test_an_image_gives_1536_whole_values_that_fit_a_byte():
    codes = dense_sift.describe(RANDOM_IMAGES)
    assert (codes.shape, codes.dtype) == ((3, 1536), np.float32)
    assert_array_equal(codes, codes.astype(np.uint8))
    assert_allclose(np.linalg.norm(codes, axis=1), dense_sift.LENGTH, rtol=0.01)


def test_the_points_stay_upright_whichever_way_the_edges_run():
    ramp = np.tile(np.arange(50, dtype=np.uint8) * 4, (50, 1))
    directions = [histograms(np.rot90(ramp, turns).copy()).sum(axis=2).argmax(axis=2) for turns in range(4)]
    assert [np.unique(found).tolist() for found in directions] == [[0], [2], [4], [6]]


def test_hiding_the_feet_changes_the_lowest_points_and_not_the_highest():
    hidden = RANDOM_IMAGES[0].copy()
    hidden[38:] = 0
    changed = (histograms(hidden) != histograms(RANDOM_IMAGES[0])).any(axis=(2, 3))
    assert changed[-1].all()
    assert not changed[0].any()


def test_a_patch_is_coded_by_the_luma_under_its_mask_alone():
    random = np.random.default_rng(1)
    patches = random.integers(256, size=(3, 64, 32, 3), dtype=np.uint8)
    masks = np.zeros((3, 64, 32), np.uint8)
    masks[:, 8:56, 8:24] = 255
    patches[1, 8:56, 8:24, 0] = patches[0, 8:56, 8:24, 0]
    first, same, other = dense_sift.encode(patches, masks)
    assert_array_equal(first, same)
    assert (first != other).any()


def test_no_patches_give_no_codes():
    assert dense_sift.encode(np.zeros((0, 64, 32, 3), np.uint8), np.zeros((0, 64, 32), np.uint8)).shape == (0, 1536)
