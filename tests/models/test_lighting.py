import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models import lighting
from hebbtrack_models.lighting import BLACK, BURNT_OUT, DIM, GREY, SAMPLE_STEP_PX, TILE_SAMPLES
from tests.models.drawing import COLUMNS, ROWS, blank, box, everywhere, painted, paving

ZERO = np.array([BLACK - DIM, GREY, GREY])[:, None, None]
EVEN = lighting.even_field(ROWS, COLUMNS)


@pytest.fixture
def field():
    return np.random.default_rng(0).normal(0, [[[0.2]], [[3]], [[3]]], EVEN.shape).astype(np.float32)


def at_pixels(tiles):
    """Bilinear between the tiles' centres."""
    for axis, length in enumerate((ROWS, COLUMNS)):
        centres = (np.arange(tiles.shape[axis]) + 0.5) * SAMPLE_STEP_PX * TILE_SAMPLES
        blend = np.array([np.interp(np.arange(length) + 0.5, centres, row) for row in np.eye(len(centres))])
        tiles = tiles @ blend if axis else blend.T @ tiles
    return tiles


def casts(field):
    return np.stack([blank(), at_pixels(field[1]), at_pixels(field[2])])


def lit(planes, gain, cast=(0, 0)):
    return np.rint((planes - ZERO + np.reshape((0, *cast), (3, 1, 1))) * gain + ZERO).astype(np.uint8)


def remove(planes, field, model):
    result = np.empty_like(planes)
    lighting.remove(planes, lighting.ramps_of(field, -1.0, COLUMNS, 1), model, everywhere(), result)
    return result


def estimate(planes, held=None):
    return lighting.estimate(planes, paving().astype(np.float32), blank() if held is None else held, EVEN)


def test_removing_light_divides_by_the_gain_and_subtracts_the_cast(field):
    planes = np.random.default_rng(1).integers(0, BURNT_OUT, (3, ROWS, COLUMNS), np.uint8)
    expected = np.clip((planes - ZERO) * at_pixels(np.exp(-field[0])) + ZERO - casts(field), 0, 255)
    assert_allclose(remove(planes, field, paving().astype(np.float32)), expected, atol=0.501)


@pytest.mark.parametrize("share", [0.25, 1.0])
def test_applying_light_adds_the_cast_and_multiplies_by_the_gain(field, share):
    model = paving().astype(np.float32)
    expected = (model - ZERO + share * casts(field)) * at_pixels(np.exp(share * field[0])) + ZERO
    lighting.apply(model, lighting.ramps_of(field, share, COLUMNS, 1))
    assert_allclose(model, expected, atol=1e-3)


def test_a_burnt_out_pixel_is_no_darker_than_the_background():
    model, bright = np.full((3, ROWS, COLUMNS), 200, np.float32), EVEN.copy()
    bright[0] = np.log(2)
    assert_array_equal(remove(np.full(model.shape, 255, np.uint8), bright, model)[0], 200)


@pytest.mark.parametrize("gain", [0.5, 1.0, 1.6])
def test_an_even_change_is_measured_behind_a_large_thing(gain):
    field = estimate(painted(lit(paving(), gain, (6, -4)), box(80, 64, 48, 64), (30, 90, 200)))
    assert_allclose(np.exp(field[0]), gain, rtol=0.01)
    assert_allclose(field[1], 6, atol=0.5)
    assert_allclose(field[2], -4, atol=0.5)


def test_light_that_fades_across_the_picture_is_taken_out():
    planes = lit(paving(), np.linspace(0.7, 1.2, COLUMNS))
    assert_allclose(remove(planes, estimate(planes), paving().astype(np.float32)), paving(), atol=7)


def test_what_a_track_holds_is_not_taken_for_the_scenery():
    lorry = box(56, 60, 112, 120)
    assert_allclose(estimate(painted(paving(), lorry, (60, 128, 128)), held=lorry // 255), 0, atol=1e-4)
