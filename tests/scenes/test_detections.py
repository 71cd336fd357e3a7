"""A detector that is the truth, but for what each test lets it miss, get wrong or say late."""

from collections import deque
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.footage import simulated
from benchmarks.metrics import score
from benchmarks.outcome import record
from benchmarks.scenes import SCENES
from benchmarks.scenes.car import Car
from benchmarks.scenes.staging import LEFT, RIGHT, Place, Wait, across, outside, people, route, stage
from hebbtrack.looking.looks import Looks
from hebbtrack_workers.association.admission import SILENCE_S
from hebbtrack_workers.detections import Curiosity, Detections
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import EndReason, EventType, TrackState
from hebbtrack_workers.setup import Setup
from tests.support.visits import there_and_back
from tests.support.watching import Watched, assert_one_final_track_each

SURE = 0.998


class Detector(Looks):
    """`says(target, time)` gives a label and a score, or None for a miss."""

    def __init__(self, truth, every=1, late=0, until_s=np.inf, says=lambda *_: ("person", SURE)):
        self.truth, self.every, self.until_s, self.says = truth, every, until_s, says
        self.waiting = deque([None] * late)

    def at(self, picture):
        is_due = (picture.number - 1) % self.every == 0 and picture.offset_s < self.until_s
        self.waiting.append(self.look(picture) if is_due else None)
        return self.waiting.popleft()

    def look(self, picture):
        rows = self.truth[self.truth["frame"] == picture.number]
        seen = [(row["box"], *said) for row in rows if (said := self.says(row["id"], picture.offset_s))]
        boxes = np.reshape([[*box[:2], *(box[:2] + box[2:])] for box, _, _ in seen], (-1, 4))
        scores, labels = np.array([each for _, _, each in seen]), tuple(label for _, label, _ in seen)
        return Detections(picture.offset_s, boxes / (2 * (picture.width, picture.height)), scores, labels, picture)


def watched_with(scene, setup=None, **detector):
    truth = simulated("scene", scene).truth
    return Watched(truth, record(Pipeline("scene", setup or Setup()), scene.pictures(), Detector(truth, **detector)))


def bystander(seconds=8):
    """The first never moves. The second walks by in front."""
    return stage(people(0, route(0, Place(2.5, 11), Wait(60)), across(0.5, LEFT, 9.5)), seconds, 0)


def two_walkers():
    return stage(people(0, across(0.5, LEFT, 10), across(1, RIGHT, 14)), 7, 0)


@pytest.mark.parametrize("every", [1, 12])
def test_someone_who_never_moves_is_tracked_from_the_first_frame(every):
    watched = watched_with(bystander(), every=every)
    assert_one_final_track_each(watched)
    assert watched.hits(1, watched.outcome.final)[0]["frame"][0] == 1
    assert EventType.TRACK_STOPPED in watched.story_of(1, EventType.TRACK_STOPPED)


def test_a_dummy_that_the_detector_is_unsure_of_is_not_reported():
    watched = watched_with(bystander(), says=lambda target, _: ("person", 0.94 if target == 1 else SURE))
    assert [event.track for event in watched.outcome.events(EventType.TRACK_STARTED)] == [
        event.track for event in watched.events_of(2, EventType.TRACK_STARTED)
    ]


def test_a_parked_car_that_drives_off_between_two_looks_is_reported():
    assert_one_final_track_each(watched_with(SCENES["car-leaves"](0), every=48, says=lambda *_: (None, 0.9)), 0.5)


def test_a_modest_detector_finds_someone_who_never_moves_too():
    assert_one_final_track_each(watched_with(bystander(), every=12, says=lambda *_: ("person", 0.85)))


@pytest.mark.parametrize(("every", "late"), [(1, 0), (12, 0), (12, 4)])
def test_those_of_the_first_frame_are_followed_and_leave_no_ghost(every, late):
    assert_one_final_track_each(watched_with(SCENES["in-first-frame"](0), every=every, late=late), 0.7)


def test_someone_whom_the_detector_misses_is_kept_in_front_of_a_parked_car():
    walk = route(0.5, outside(LEFT, 12.8), Place(-2, 12.8), Wait(7), outside(RIGHT, 12.8), speed_m_s=2)
    scene = stage([Car(9, (150, 36, 40), route(0, Place(-2, 14), Wait(60))), *people(0, walk)], 14, 0)
    watched = watched_with(scene, every=12, says=lambda target, _: ("car", SURE) if target == 9 else None)
    assert_one_final_track_each(watched)


def test_a_pair_that_the_foreground_cannot_part_is_split():
    close = [route(0, Place(x, 10), Wait(1), Place(x + 5, 10)) for x in (-3.0, -2.55)]
    scene = stage(people(0, *close), 4.5, 0)
    assert_one_final_track_each(watched_with(scene))


@pytest.mark.parametrize("every", [1, 10])
def test_a_track_still_ends_where_its_target_walks_out(every):
    ends = watched_with(there_and_back(), every=every).outcome.events(EventType.TRACK_ENDED)
    assert [event.reason for event in ends] == [EndReason.LEFT] * 3


@pytest.mark.parametrize("late", [0, 18])
def test_a_label_goes_to_the_track_that_was_in_the_box_however_late_it_comes(late):
    watched = watched_with(two_walkers(), every=6, late=late, says=lambda target, _: (f"kind {target}", SURE))
    assert_one_final_track_each(watched, 0.7)
    for target in watched.targets:
        assert {event.label for event in watched.events_of(target, *EventType)} - {None} == {f"kind {target}"}


def test_a_label_is_settled_by_vote_and_each_change_is_told():
    def says(_, time_s):
        return "dog" if time_s < 2 or 5 < time_s < 5.2 else "person", SURE

    watched = watched_with(stage(people(0, across(0.5, LEFT, 12)), 8, 0), says=says)
    told = watched.events_of(1, EventType.TRACK_STARTED, EventType.TRACK_LABELLED, EventType.TRACK_ENDED)
    assert [event.label for event in told] == ["dog", "person", "person"]
    assert watched.outcome.frames[-1].tracks[0].label == "person"


def test_those_who_leave_before_their_answer_comes_are_reported():
    setup = Setup(labels=frozenset({"car"}))
    assert_one_final_track_each(watched_with(SCENES["road"](0), setup, every=15, late=15, says=lambda *_: ("car", 0.9)))


def test_a_late_answer_is_no_look_at_someone_who_came_since():
    scene, pipeline = stage(people(0, across(1, LEFT, 10)), 3, 0), Pipeline("scene")
    detector = Detector(simulated("scene", scene).truth, every=999, late=30)
    for picture in scene.pictures():
        pipeline.step(picture, detector.at(picture))
    assert pipeline.curiosity() is Curiosity.NEW


def test_only_the_wanted_labels_are_reported():
    setup = Setup(labels=frozenset({"person"}))
    watched = watched_with(
        two_walkers(), setup, every=12, says=lambda target, _: ("cat" if target == 2 else "person", SURE)
    )
    assert {event.label for frame in watched.outcome.frames for event in frame.events} == {"person"}
    assert_one_final_track_each(replace(watched, truth=watched.truth[watched.truth["id"] == 1]))


def test_when_the_detector_dies_tracking_goes_on_and_nobody_is_held_back():
    walks = route(0, Place(-5, 14), outside(RIGHT, 14)), across(SILENCE_S + 1, LEFT, 10)
    watched = watched_with(stage(people(0, *walks), 12, 0), Setup(labels=frozenset({"person"})), until_s=0.5)
    assert_one_final_track_each(watched)
    assert watched.events_of(2, EventType.TRACK_STARTED)[0].label is None


def test_a_detector_that_dies_over_an_empty_view_is_not_waited_for():
    scene = stage(people(0, across(SILENCE_S + 1, LEFT, 10)), SILENCE_S + 4, 0)
    assert_one_final_track_each(watched_with(scene, Setup(labels=frozenset({"person"})), until_s=0.5))


def test_a_box_inside_a_mask_starts_nothing():
    watched = watched_with(bystander(2), Setup(masks=(((0.5, 0), (1, 0), (1, 1), (0.5, 1)),)))
    assert all(track.box.x < 0.5 for frame in watched.outcome.frames for track in frame.tracks)


def test_a_box_on_nothing_that_is_not_seen_again_leaves_no_lasting_track():
    scene, pipeline = stage([], 9, 0), Pipeline("scene")
    for picture in scene.pictures():
        boxes = np.array([[0.4, 0.3, 0.45, 0.6]] * (picture.number == 1)).reshape(-1, 4)
        frame = pipeline.step(picture, Detections(picture.offset_s, boxes, np.full(len(boxes), SURE), (None,)))
        assert picture.offset_s < 2 or all(track.state is TrackState.OCCLUDED for track in frame.tracks)
    assert not pipeline.close(EndReason.SHUTDOWN).events


def test_boxes_do_not_spoil_what_the_pixels_track_well(watch):
    alone, helped = watch("crowd"), watched_with(SCENES["crowd"](0), every=12)
    assert score(helped.truth, helped.outcome.final).hota > score(alone.truth, alone.outcome.final).hota - 2


def test_a_camera_is_most_curious_about_a_track_that_has_not_been_looked_at():
    scene, pipeline, curiosities = two_walkers(), Pipeline("scene"), []
    detector = Detector(simulated("scene", scene).truth, every=48)
    for picture in scene.pictures():
        pipeline.step(picture, detector.at(picture))
        curiosities.append(pipeline.curiosity())
    assert (curiosities[0], curiosities[47]) == (Curiosity.EMPTY, Curiosity.NEW)
    assert Curiosity.EMPTY < curiosities[48] < Curiosity.NEW


def test_a_false_box_just_before_the_detector_dies_gives_no_track_for_ever():
    picture, pipeline = next(iter(stage([], 1, 0).pictures())), Pipeline("scene")
    assert pipeline.step(picture, Detections(0.0, np.array([[0.4, 0.3, 0.45, 0.6]]), np.array([SURE]), (None,))).tracks
    frames = [pipeline.step(replace(picture, number=n + 1, offset_s=n / 2, time=n / 2)) for n in range(1, 160)]
    assert [event.reason for frame in frames for event in frame.events if event.reason] == [EndReason.LOST]
