import pytest

from hebbtrack_models.shadows import BINS, LEAST_SEEN_S, MEMORY_S, Shadows
from tests.models.drawing import join, window


def flat(shade, substance=0.0):
    return window(80, 60, 60, 10, shade=shade, substance=substance)


def learned(windows, seconds=3 * LEAST_SEEN_S):
    shadows = Shadows()
    for _ in range(10):
        shadows.observe(windows, seconds / 10)
    return shadows


def test_the_depth_is_that_of_most_shadows():
    assert learned(join(*[flat(0.42)] * 4, flat(0.1), flat(0.6))).depth == pytest.approx(0.42, abs=1 / BINS)


@pytest.mark.parametrize(
    "windows",
    [flat(0.4, substance=2.0), window(80, 60, 20, 60, shade=0.4), flat(0.95), flat(3.0), flat(-0.1)],
    ids=["thing", "upright", "penumbra", "light", "below black"],
)
def test_nothing_else_is_learned_from(windows):
    assert learned(windows).depth == 0


def test_a_glimpse_is_not_enough():
    assert learned(flat(0.4), LEAST_SEEN_S / 2).depth == 0


def test_the_depth_is_forgotten_when_the_sun_has_gone():
    shadows = learned(flat(0.4))
    shadows.observe(flat(0.4)[:0], 10 * MEMORY_S)
    assert shadows.depth == 0
