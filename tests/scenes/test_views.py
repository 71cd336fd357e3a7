"""Any view and any size of target, with no settings."""

import pytest

from benchmarks.metrics import score
from tests.support.watching import assert_one_final_track_each, assert_true_sizes

VIEWS = pytest.mark.parametrize(
    "name", ["high-angle", "eye-level", "close-up", "overhead", "child", "road", "car-among-people"]
)


@VIEWS
def test_each_target_has_one_track(watch, name):
    assert_one_final_track_each(watch(name))


@VIEWS
def test_each_target_is_boxed_at_its_own_size(watch, name):
    watched = watch(name)
    assert_true_sizes(watched, watched.outcome.final)


def test_a_car_is_boxed_whole(watch):
    watched = watch("road")
    assert score(watched.truth, watched.outcome.final).missed <= 0.2 * len(watched.truth)
