"""Detections from the caller of `Tracker.update`."""

import math
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

import hebbtrack
from hebbtrack.looking.given import from_caller
from hebbtrack_workers.colour import from_rgb, to_bgr
from tests.support.visits import there_and_back

RGB = np.full((100, 200, 3), 128, np.uint8)
PICTURE = from_rgb(RGB, 1, 3.0, 3.0)
BOX = [20, 10, 60, 90]
DOOR = {"name": "door", "from": (0.5, 0), "to": (0.5, 1)}


def supervised(xyxy=(BOX,), confidence=(0.5,), class_id=None, **data):
    """With the attributes of supervision's `Detections`."""
    return SimpleNamespace(xyxy=np.array(xyxy).reshape(-1, 4), confidence=confidence, class_id=class_id, data=data)


@pytest.fixture(scope="module")
def pictures():
    return [(to_bgr(picture)[..., ::-1], picture.offset_s, picture.number) for picture in there_and_back().pictures()]


@pytest.mark.parametrize(
    ("given", "score", "label"),
    [
        ([[*BOX, 0.5]], 0.5, None),
        (np.array([BOX]), 1, None),
        ([np.array([*BOX, 0.5], np.float32)], 0.5, None),
        (((*BOX, 0.5, " Traffic Light"),), 0.5, "traffic light"),
        (np.array([[*BOX, 0.5, 0]], np.float32), 0.5, "0"),
        (np.array([[*BOX, 0.5, "cat"]]), 0.5, "cat"),
        (supervised(confidence=None), 1, None),
        (supervised(class_id=np.array([16])), 0.5, "16"),
        (supervised(class_id=np.array([16]), class_name=np.array(["Dog"])), 0.5, "dog"),
    ],
)
def test_every_form_gives_the_same_box(given, score, label):
    seen = from_caller(given, PICTURE)
    assert (seen.offset_s, seen.boxes.tolist(), seen.scores.tolist()) == (3.0, [[0.1, 0.1, 0.3, 0.9]], [score])
    assert seen.labels == (label,)
    assert type(seen.labels[0]) is type(label)


@pytest.mark.parametrize("nothing", [[], (), np.empty(0), np.empty((0, 5)), supervised([], [], np.empty(0, int))])
def test_no_rows_are_a_look_that_saw_nothing(nothing):
    seen = from_caller(nothing, PICTURE)
    assert (seen.boxes.shape, seen.scores.shape, seen.labels) == ((0, 4), (0,), ())


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([*BOX, 0.5], r"shape is \(5,\)"),
        ([[*BOX, 0.5], BOX], "must be rows"),
        ("boxes", "must be rows"),
        (7, "must be rows"),
        ([{"box": BOX}], "must be rows"),
        ([[*BOX, "cat"]], "must be rows"),
        ([[*BOX, 0.5], [math.nan, 1, 2, 3, 0.5]], r"detections\[1\] must be finite"),
        ([[100, 50, 20, 40, 0.5]], "not a width and a height"),
        ([[*BOX, 87]], "score from 0 to 1"),
        ([[*BOX, None]], "score from 0 to 1"),
        ([[0.1, 0.1, 0.3, 0.9, 0.5]], "not in fractions"),
        ([[*BOX, 3, 0.5]], "score from 0 to 1"),
        ([[*BOX, 1, 0.5]], "whole number of a class"),
        ([[*BOX, 0.5, "two\nlines"]], "one line of text"),
        (np.ones((1001, 5)), "limit of 1000"),
        (supervised(confidence=[0.5, 0.5]), "must be rows"),
    ],
)
def test_wrong_detections_are_refused_and_the_frame_can_be_given_again(given, cause):
    tracker = hebbtrack.Tracker()
    with pytest.raises(hebbtrack.SettingError, match=cause):
        tracker.update(RGB, 0.0, given)
    assert tracker.update(RGB, 0.0, []).number == 1


def test_a_count_by_label_follows_labels_that_come_late_and_change(pictures, seen):
    """The detector is absent until person 1 has crossed, and then takes them for a cat at first."""
    tracker, frames = hebbtrack.Tracker(lines=[DOOR]), []
    for rgb, seconds, number in pictures:
        rows = [(*row[:5], {32: None, 33: "cat"}.get(number, row[5])) for row in seen.get(number, [])]
        frames.append(tracker.update(rgb, seconds, rows if number >= 32 else None))
    counts, own, labels = Counter(), {}, {}
    events = [event for frame in (*frames, tracker.close()) for event in frame.events]
    for event in events:
        if event.line:
            assert event.label == labels[event.track]
            counts[event.label] += -1 if event.undoes else 1
            own[event.track] += -1 if event.undoes else 1
        elif event.type == "track.started":
            own[event.track], labels[event.track] = 0, event.label
        elif event.type == "track.labelled":
            counts[labels[event.track]] -= own[event.track]
            counts[event.label] += own[event.track]
            labels[event.track] = event.label
    assert next(event.label for event in events if event.line) is None
    assert "cat" in {event.label for event in events}
    assert counts == Counter(person=2, dog=1)
    assert "dog" in {track.label for track in frames[60].tracks}


def test_only_the_wanted_labels_are_reported(pictures, seen):
    tracker = hebbtrack.Tracker(labels="DOG, cat")
    frames = [tracker.update(rgb, seconds, seen.get(number, [])) for rgb, seconds, number in pictures]
    assert {track.label for frame in frames for track in frame.tracks} == {"dog"}


def test_labels_that_can_have_no_effect_are_pointed_out(caplog):
    tracker = hebbtrack.Tracker(labels=["person"])
    for seconds in range(9):
        tracker.update(RGB, seconds)
    assert caplog.text.count("labels has no effect") == 1
    with pytest.raises(hebbtrack.SettingError, match="the detections have none"):
        tracker.update(RGB, 9, [[*BOX, 0.9]])
