import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models import smoothing
from hebbtrack_models.smoothing import CARRY_S, COURSE_S, GAP_WEIGHT, OTHER_S, POSITION_S, SIZE_S


@pytest.fixture
def path():
    """Uneven times, noisy boxes, and a gap from step 20 to step 39."""
    random = np.random.default_rng(0)
    times_s, weights = random.uniform(0.03, 0.12, 60).cumsum(), random.uniform(0.5, 1, 60)
    weights[20:40] = 0
    return times_s, 50 + np.outer(np.sin(times_s), [30, 10, 2, 5]) + random.normal(0, 1, (60, 4)), weights


def test_a_gap_is_the_straight_line_bent_to_the_speeds_at_its_ends(path):
    times_s, boxes, weights = path
    after_s, before_s = (times_s[20:40] - times_s[19])[:, None], (times_s[40] - times_s[20:40])[:, None]
    mean = (boxes[40] - boxes[19]) / (times_s[40] - times_s[19])

    def excess(end):
        near = (abs(times_s - times_s[end]) <= COURSE_S) & (weights > 0)
        return (np.polyfit(times_s[near], boxes[near], 1, w=weights[near])[0] - mean) * [1, 1, 0, 0]

    leaving, arriving = (CARRY_S * (1 - np.exp(-time_s / CARRY_S)) for time_s in (after_s, before_s))
    bend = (excess(19) * leaving * before_s**2 - excess(40) * arriving * after_s**2) / (after_s**2 + before_s**2)
    filled = smoothing.fill(*path)
    assert_allclose(filled[20:40], boxes[19] + mean * after_s + bend, atol=0.3)  # the kernel damps each slope a little
    assert_array_equal(filled[weights > 0], boxes[weights > 0])


def test_what_is_not_between_two_sightings_is_left_as_predicted(path):
    times_s, boxes, weights = path
    assert_array_equal(smoothing.fill(times_s, boxes, (weights == 0).astype(float)), boxes)


@pytest.mark.parametrize("upright", [True, False])
def test_smoothing_is_a_local_straight_line_under_a_bell(path, upright):
    times_s, _, weights = path
    filled, expected = smoothing.fill(*path), np.empty((60, 4))
    for step, column in np.ndindex(expected.shape):
        spread_s = OTHER_S if not upright else POSITION_S if column < 2 else SIZE_S
        dt = times_s - times_s[step]
        heed = np.maximum(weights, GAP_WEIGHT) * (1 - (dt / spread_s) ** 2 / 64) ** 32 * (abs(dt) <= 2.5 * spread_s)
        expected[step, column] = np.polyfit(dt, filled[:, column], 1, w=np.sqrt(heed))[1]
    assert_allclose(smoothing.smooth(*path, np.full(60, upright), 5), expected[5:], atol=0.01)


def test_a_single_step_is_its_own_path():
    box = np.array([[1.0, 2.0, 3.0, 4.0]])
    assert_allclose(smoothing.smooth(np.array([5.0]), box, np.ones(1), np.ones(1, bool), 0), box)


def test_a_size_that_jumps_is_not_smoothed_to_below_zero():
    boxes = np.full((10, 4), 60.0)
    boxes[5:, 2:] = 3.0
    assert (smoothing.smooth(np.arange(10) / 10, boxes, np.ones(10), np.ones(10, bool), 0)[:, 2:] > 0).all()
