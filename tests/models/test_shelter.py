import numpy as np
import pytest

from hebbtrack_models import shelter
from hebbtrack_models.shelter import MEMORY_S, UNKNOWN, UNKNOWN_S


def test_shelter_is_the_share_of_the_time_that_targets_did_not_show():
    scenery = shelter.blank(31, 41)
    shown, due_s = np.random.default_rng(0).random((2, 20)) * [[1], [MEMORY_S / 25]]
    for sighting in zip(shown, due_s, strict=True):
        shelter.note(scenery, 40.9, 30.9, *sighting)
    expected = np.average([UNKNOWN, *(1 - shown)], weights=[UNKNOWN_S, *due_s])
    assert shelter.hides(scenery, 40.0, 30.0) == pytest.approx(expected, rel=1e-5)
    assert shelter.hides(scenery, 0.0, 0.0) == pytest.approx(UNKNOWN)


def test_a_post_that_was_taken_away_is_forgotten():
    scenery = shelter.blank(8, 8)
    for shown in [0.0] * 1000 + [1.0] * 50:
        shelter.note(scenery, 1.0, 1.0, shown, MEMORY_S / 10)
    assert shelter.hides(scenery, 1.0, 1.0) < 0.05
