import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hebbtrack_models import lighting, stirring
from hebbtrack_models.lighting import BLACK, DIM, GREY
from hebbtrack_models.stirring import JUST_CALMED, STILL, STIRRED

ROWS, COLUMNS = 42, 72  # neither is a whole number of tiles


def test_a_tile_wakes_when_the_mean_of_a_cell_is_far_from_the_lit_background():
    random, gain = np.random.default_rng(0), 1.25
    planes, held = (
        random.integers(0, 256, (3, ROWS, COLUMNS), np.uint8),
        np.uint8(random.random((ROWS, COLUMNS)) < 0.02),
    )
    means = planes[:, :40].reshape(3, 10, 4, 18, 4).mean(axis=(2, 4))
    expected, zero = means + random.normal(0, 2, means.shape), np.array([BLACK - DIM, GREY, GREY])[:, None, None]
    field = lighting.even_field(ROWS, COLUMNS)
    field[0] = np.log(gain)
    tiles = random.integers(STILL, STIRRED + 1, stirring.blank_tiles(ROWS, COLUMNS).shape, np.uint8)
    calmer = np.maximum(tiles, 1) - 1
    cells, ramps = ((expected - zero) / gain + zero).astype(np.float32), lighting.ramps_of(field, 1.0, 18, 4)
    unrest = stirring.wake(planes, held, cells, ramps, 7.0, 0.02, 2.0, tiles)
    far = np.linalg.norm((means - expected) * [[[1]], [[2]], [[2]]], axis=0) > 7 + 0.02 * abs(expected[0] - BLACK)
    taken = held[2:40:4].reshape(10, 18, 4).any(axis=2)
    assert 0.05 < far.mean() < 0.5
    assert_array_equal(
        tiles, np.where(np.pad(far | taken, ((0, 0), (0, 2))).reshape(10, 5, 4).any(axis=2), STIRRED, calmer)
    )
    assert unrest == pytest.approx((far & ~taken).mean())


@pytest.mark.parametrize("seed", range(5))
def test_the_areas_of_all_states_cover_every_pixel_once(seed):
    tiles = np.random.default_rng(seed).integers(
        STILL, STIRRED + 1, stirring.blank_tiles(ROWS, COLUMNS).shape, np.uint8
    )
    painted = np.zeros((ROWS, COLUMNS), int)
    for state in (STILL, JUST_CALMED, STIRRED):
        for top, bottom, left, right in stirring.areas_of(tiles, state, state, ROWS, COLUMNS):
            painted[top:bottom, left:right] += 1 + state
    assert_array_equal(
        painted, 1 + np.pad(np.kron(tiles, np.ones((4, 16), int)), ((0, 2), (0, 0)), "edge")[:, :COLUMNS]
    )
