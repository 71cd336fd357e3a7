import numpy as np

from hebbtrack_workers.detections import Detections
from hebbtrack_workers.setup import Setup
from tests.workers.test_pipeline import COLUMNS, ROWS, Subscriber, ground, paint, walker


def look(subscriber, planes, *boxes):
    picture, corners = subscriber.picture(planes), np.reshape(boxes, (-1, 4)) / (2 * (COLUMNS, ROWS))
    detections = Detections(picture.offset_s, corners, np.full(len(boxes), 0.99), ("person",) * len(boxes))
    subscriber.check(subscriber.pipeline.step(picture, detections))


def test_a_detector_that_answers_for_an_empty_scene_is_not_taken_for_silent():
    subscriber = Subscriber(Setup(labels=frozenset({"car"})))
    for planes in [*walker(80), *[ground()] * 60]:
        look(subscriber, planes)
    assert not subscriber.watch(walker(20)).started


def test_a_track_that_a_box_confirms_at_once_has_its_own_colours():
    subscriber, planes = Subscriber().watch(walker(80, (200, 60, 60))).watch([ground()] * 10), ground()
    paint(planes, 150, 100, 24, 70, (60, 100, 200))
    look(subscriber, planes, (150, 100, 174, 170))
    np.testing.assert_allclose(subscriber.pipeline._ingest._templates[0, :3, 12, 6], (60, 100, 200), atol=10)
