"""Light, weather, clutter and a camera that does not keep still or keep time."""

import pytest

from benchmarks.scenes.conditions import CHANGE_S, CONDITIONS
from hebbtrack import EventType
from tests.support.watching import assert_ids_kept, assert_true_sizes

CHANGES_OF_LIGHT = ["lights-off", "lights-on", "infrared", "cloud", "exposure", "dusk", "headlights"]
KNOCKS = ["small-knock", "large-knock"]
LASTING = [name for name in CONDITIONS if name not in CHANGES_OF_LIGHT + KNOCKS]
WITH_AND_WITHOUT_PEOPLE = pytest.mark.parametrize("suffix", ["", "-empty"], ids=["people", "empty"])


@pytest.mark.parametrize("condition", CONDITIONS)
def test_no_track_starts_while_nobody_is_there(watch, condition):
    assert watch(f"{condition}-empty").outcome.events(EventType.TRACK_STARTED) == []


@pytest.mark.parametrize("condition", ["passers-by", *CONDITIONS])
def test_people_in_view_keep_their_ids(watch, condition):
    assert_ids_kept(watch(condition))


@pytest.mark.parametrize("condition", ["passers-by", "long-shadows", "headlights", "cloud", "wind"])
def test_boxes_are_not_stretched(watch, condition):
    watched = watch(condition)
    assert_true_sizes(watched, watched.outcome.live)


@WITH_AND_WITHOUT_PEOPLE
@pytest.mark.parametrize("condition", CHANGES_OF_LIGHT)
def test_a_change_of_light_is_told_at_most_once_and_not_as_a_move(watch, condition, suffix):
    changes = watch(condition + suffix).outcome.events(EventType.SCENE_CHANGED)
    assert [change.moved for change in changes] in ([], [False])


@WITH_AND_WITHOUT_PEOPLE
@pytest.mark.parametrize("condition", KNOCKS)
def test_a_knocked_camera_says_once_that_it_was_moved(watch, condition, suffix):
    changes = watch(condition + suffix).outcome.events(EventType.SCENE_CHANGED)
    assert [change.moved for change in changes] == [True]
    assert changes[0].time >= CHANGE_S


@WITH_AND_WITHOUT_PEOPLE
@pytest.mark.parametrize("condition", LASTING)
def test_what_goes_on_all_the_time_is_no_change_of_scene(watch, condition, suffix):
    assert watch(condition + suffix).outcome.events(EventType.SCENE_CHANGED) == []
