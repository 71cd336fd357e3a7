"""Targets that stand still, and what is left behind by those who were there from the start."""

import pytest

from benchmarks.scenes import SCENES
from benchmarks.scenes.stops import CAR_ID, STOP_S
from hebbtrack import EventType
from tests.support.watching import assert_ids_kept, assert_one_final_track_each

STOPPED, MOVED = EventType.TRACK_STOPPED, EventType.TRACK_MOVED


def test_someone_who_stops_keeps_one_id(watch):
    assert_ids_kept(watch("long-stop"))


def test_a_stop_and_its_end_are_told_once_each(watch):
    watched = watch("long-stop")
    _, arrival, departure, _ = SCENES["long-stop"](0).actors[0].waypoints
    assert watched.story_of(1, STOPPED, MOVED, EventType.TRACK_OCCLUDED) == [STOPPED, MOVED]
    stopped, moved = watched.events_of(1, STOPPED, MOVED)
    assert arrival.time_s <= stopped.time <= arrival.time_s + STOP_S / 4
    assert departure.time_s <= moved.time <= departure.time_s + 2


def test_those_who_walk_on_are_never_said_to_stop(watch):
    watched = watch("passers-by")
    assert [watched.story_of(target, STOPPED, MOVED) for target in watched.targets] == [[], []]


def test_a_parked_car_keeps_one_id_while_someone_walks_past_it(watch):
    assert_ids_kept(watch("car-parks"))


def test_a_parked_car_alerts_once(watch):
    assert watch("car-parks").story_of(CAR_ID, STOPPED, MOVED) == [STOPPED]


@pytest.mark.parametrize("name", ["car-leaves", "bystander-leaves"])
def test_what_leaves_gets_one_track_and_its_ghost_gets_none(watch, name):
    watched = watch(name)
    tracks = {watched.track_of(target) for target in watched.targets}
    assert len(watched.outcome.events(EventType.TRACK_STARTED)) == len(tracks) == len(watched.targets)


def test_no_box_stays_where_someone_stood(watch):
    watched = watch("bystander-leaves")
    gone = watched.truth["frame"].max() + 2 * SCENES["bystander-leaves"](0).fps
    assert [frame.number for frame in watched.outcome.frames[int(gone) :] if frame.tracks] == []


def test_someone_is_followed_over_the_place_where_a_car_stood(watch):
    watched = watch("car-leaves")
    _, boxes = watched.hits(1, watched.outcome.final)
    assert set(boxes["id"].tolist()) == {watched.track_of(1)}
    assert len(boxes) >= 0.9 * (watched.truth["id"] == 1).sum()
    assert watched.story_of(1, EventType.TRACK_OCCLUDED) == []


def test_people_in_the_first_frame_are_tracked_and_leave_no_ghosts(watch):
    assert_one_final_track_each(watch("in-first-frame"))
