import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models.learners import colour_layer
from hebbtrack_models.learners.colour_layer import CHROMA_REACH, CHROMA_STEP, FEATURES, LUMA_STEP, STRIPES, TOP_K
from hebbtrack_models.patches import PATCH_COLUMNS, PATCH_ROWS
from tests.models.learners import equations


@pytest.fixture(scope="module")
def weights():
    return colour_layer.develop(np.random.default_rng(0).uniform((16, 90, 90), (235, 166, 166), (3000, 3)))


@pytest.fixture(scope="module")
def table(weights):
    return colour_layer.tabulate(weights)


def spread(winners, responses):
    """The response of every feature, in the last axis."""
    return (np.eye(FEATURES)[winners] * responses[..., None]).sum(axis=-2) / 255


def test_the_table_holds_each_winners_lead_over_the_best_loser(weights, table):
    for y, u, v in np.random.default_rng(1).integers(0, table.shape[:3], (200, 3)):
        chroma = 128 - CHROMA_REACH + CHROMA_STEP * np.array([u, v])
        similar = equations.cosine(weights, colour_layer.fields(np.array([(y + 0.5) * LUMA_STEP, *chroma])))
        leads = np.maximum(similar - np.sort(similar)[-TOP_K - 1], 0)
        assert_allclose(spread(*table[y, u, v]), leads / leads.sum(), atol=0.004)


def test_the_code_is_a_power_of_each_features_share_of_each_stripe(table):
    random = np.random.default_rng(2)
    patches = random.integers(0, 256, (2, PATCH_ROWS, PATCH_COLUMNS, 3), np.uint8)
    masks = random.integers(0, 256, patches.shape[:3], np.uint8)
    y, u, v = np.moveaxis(patches[:, ::2, ::2].astype(int), -1, 0)
    u, v = ((np.clip(plane - 128, -CHROMA_REACH, CHROMA_REACH) + CHROMA_REACH) // CHROMA_STEP for plane in (u, v))
    responses = spread(*np.moveaxis(table[y // LUMA_STEP, u, v], -2, 0))
    off_centre = np.arange(1, PATCH_COLUMNS, 2) / PATCH_COLUMNS - 0.5
    heed = masks[:, ::2, ::2] / 255 * np.exp(-0.5 * (off_centre / colour_layer.CENTRE_SPREAD) ** 2)
    sums = (responses * heed[..., None]).reshape(2, STRIPES, -1, FEATURES).sum(axis=2)
    expected = (sums / (sums.sum(axis=2, keepdims=True) + colour_layer.EMPTY_STRIPE_PIXELS)) ** (3 / 8)
    assert_allclose(colour_layer.encode(patches, masks, table), expected.reshape(2, -1), atol=1e-5)


def test_what_is_masked_out_gives_no_code(table):
    patches = np.full((1, PATCH_ROWS, PATCH_COLUMNS, 3), 200, np.uint8)
    assert_array_equal(colour_layer.encode(patches, np.zeros(patches.shape[:3], np.uint8), table), 0)
