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


@pytest.mark.parametrize("condition", sorted({"passers-by", *CONDITIONS} - {"night", "large-knock"}))
def test_people_in_view_keep_their_ids(watch, condition):
    assert_ids_kept(watch(condition))


def test_people_keep_their_ids_at_night(watch):
    """The one who wears the paving's colour is found late: in that noise, only a skirt shows."""
    assert_ids_kept(watch("night"), least_cover=0.6)


def test_a_camera_that_is_turned_elsewhere_ends_its_tracks_and_finds_the_people_again(watch):
    watched = watch("large-knock")
    reasons = [event.reason for event in watched.outcome.events(EventType.TRACK_ENDED)]
    assert reasons == ["lost", "lost", "shutdown", "shutdown"]
    for target in watched.targets:
        assert watched.hits(target, watched.outcome.live)[0]["frame"][-1] == watched.truth["frame"].max()


@pytest.mark.parametrize(
    ("condition", "seed"),
    # With seed 0, one walker's legs are invisible by night, and her box is rightly a fifth short.
    [("passers-by", 0), ("long-shadows", 0), ("headlights", 1), ("headlights", 2), ("cloud", 0), ("wind", 0)],
)
def test_boxes_are_not_stretched(watch, condition, seed):
    watched = watch(condition, seed)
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
