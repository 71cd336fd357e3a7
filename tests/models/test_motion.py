import numpy as np
import pytest
from numpy.testing import assert_allclose

from hebbtrack_models import motion
from hebbtrack_models.arrays import extended
from hebbtrack_models.windows import WINDOW
from tests.models.drawing import COLUMNS, ROWS, heights, join, outlined, target, window

BOXY_GIRTH = 0.4
MISSED = np.array([-1])


def predict(targets, elapsed_s, perspective):
    priors = np.zeros(len(targets), WINDOW)
    motion.predict(targets, elapsed_s, perspective, priors)
    return priors


def state(targets, axis):
    a, b, c = targets["covariance"][0, axis]
    return np.array([targets["xy"[axis]][0], targets["velocity"][0, axis]]), np.array([[a, b], [b, c]])


def predicted(mean, covariance, dt, acceleration):
    f, q = np.array([[1, dt], [0, 1]]), acceleration**2 * np.array([[dt**3 / 3, dt**2 / 2], [dt**2 / 2, dt]])
    return f @ mean, f @ covariance @ f.T + q


def corrected(mean, covariance, seen, noise):
    h = np.array([[1.0, 0.0]])
    gain = covariance @ h.T @ np.linalg.inv(h @ covariance @ h.T + noise**2)
    return mean + gain @ (seen - h @ mean), (np.eye(2) - gain @ h) @ covariance


def assert_state(targets, axis, expected):
    for found, wanted in zip(state(targets, axis), expected, strict=True):
        assert_allclose(found, wanted, atol=1e-8)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_person_is_filtered_as_in_the_matrix_form(axis):
    random, targets = np.random.default_rng(0), target(60, 60, 18, 50)
    expected = state(targets, axis)
    for dt, support, *seen in random.uniform((0.02, 0.3, 55, 55), (0.3, 1, 65, 65), (20, 4)):
        priors = predict(targets, dt, heights())
        expected = predicted(*expected, dt, motion.ACCELERATION[axis] * 50)
        assert_state(targets, axis, expected)
        spread = np.sqrt(expected[1][0, 0] + (motion.SIGHT_NOISE * 50) ** 2)
        assert_allclose([priors["xy"[axis]][0], priors[f"spread_{'xy'[axis]}"][0]], [expected[0][0], spread])
        motion.correct(targets, outlined(*seen, 18, 50, support=support), np.array([0]), dt, heights(), BOXY_GIRTH)
        expected = corrected(*expected, seen[axis], motion.SIGHT_NOISE * 50 / support)
        assert_state(targets, axis, expected)


def test_a_vehicle_may_surge_the_more_the_faster_it_goes():
    targets = target(60, 60, 50, 20, upright=False, velocity=(90, 0))
    expected = predicted(*state(targets, 0), 0.1, np.hypot(motion.OTHER_ACCELERATION * 20, motion.SURGE * 90))
    predict(targets, 0.1, heights())
    assert_state(targets, 0, expected)


def test_an_unseen_target_coasts_to_a_halt():
    targets = target(20, 60, 18, 50, velocity=(10, 0))
    for _ in range(round(200 * motion.COAST_S)):
        predict(targets, 0.05, heights())
        motion.correct(targets, window(0, 0, 1, 1)[:0], MISSED, 0.05, heights(), BOXY_GIRTH)
    assert targets["x"][0] - 20 == pytest.approx(10 * motion.COAST_S, rel=0.05)
    assert targets["support"][0] == 0


def test_a_person_who_comes_nearer_grows_with_the_perspective():
    perspective = np.repeat(np.arange(ROWS, dtype=np.float32)[:, None] + 0.5, COLUMNS, axis=1)
    targets = join(target(60, 40, 10, 30, velocity=(0, 20)), target(60, 40, 10, 30, upright=False, velocity=(0, 20)))
    assert_allclose(predict(targets, 1.0, perspective)["height"], [45, 30])


@pytest.mark.parametrize(("slot", "covered", "drawn"), [(0, 1.0, True), (0, 0.0, False), (1, 1.0, False)])
def test_a_missing_target_is_drawn_to_its_own_hiding_place(slot, covered, drawn):
    targets = target(60, 60, 18, 50)
    before = state(targets, 0)
    motion.hide(targets, window(70, 60, 18, 50, slot=slot, covered=covered), MISSED, 0.25, heights())
    assert_state(targets, 0, corrected(*before, 70, motion.HIDING_NOISE * 50 / np.sqrt(0.25)) if drawn else before)
    assert targets["covered"][0] == drawn


def test_appending_keeps_the_old_targets_and_adds_tentative_ones():
    targets = extended(target(1, 2, 3, 4, slot=5), 1)
    motion.begin(targets[1:], window(6, 7, 8, 9), np.array([0]))
    fields = ["x", "y", "width", "height", "slot", "confirmed"]
    assert targets[fields].tolist() == [(1, 2, 3, 4, 5, True), (6, 7, 8, 9, 0, False)]
