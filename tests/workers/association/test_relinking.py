"""The associator is given windows that follow the wrong bodies, and a classifier's opinion of who is in each."""

import numpy as np
import pytest

from hebbtrack_models.evidence import LIMIT
from hebbtrack_models.windows import NOBODY, WINDOW, detect_occlusion
from hebbtrack_workers.association.associator import Associator
from hebbtrack_workers.association.report import Report
from hebbtrack_workers.association.roster import Roster
from hebbtrack_workers.messages import Moment, Opinions, Sightings
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.results import EventType
from tests.models.drawing import join, outlined

SHAPE, STEP_S, HEIGHT = (288, 384), 0.1, 50
HEIGHTS, PLANE = np.full(SHAPE, HEIGHT, np.float32), np.zeros(SHAPE, np.uint8)


class Stage:
    def __init__(self, relink=True):
        roster = Roster()
        self.report = Report("stage", roster, SHAPE, None)
        self.associator = Associator(roster, self.report, relink=relink)
        self.number, self.looks, self.events, self.paths = 0, {}, [], {}

    def show(self, *people, **fields):
        """Each is a name, or None if it cannot be told, and a place. A window goes to the body that is nearest."""
        self.number += 1
        moment = Moment(self.number * STEP_S, STEP_S, self.number * STEP_S, self.number)
        predictions = self.associator.predict(moment, HEIGHTS)
        found = [outlined(x, y, 18, HEIGHT, rim=1, substance=1, **fields) for _, x, y in people]
        windows = join(np.zeros(0, WINDOW), *found)
        detect_occlusion(windows)
        evidence = [[self.opinion(name, label) for label in predictions.labels] for name, _, _ in people]
        evidence = np.array(evidence, np.float32).reshape(len(people), len(predictions.labels))
        sightings = Sightings(windows, windows[:0], HEIGHTS, 0.4)
        opinions = Opinions(evidence, np.full(len(people), STEP_S))
        lesson = self.associator.update(moment, predictions, sightings, opinions)
        for label, index in lesson.labelled.items():
            self.looks.setdefault(label, people[index][0])
        picture = Picture(PLANE, PLANE, PLANE, self.number, moment.offset_s, moment.time)
        self.frame = self.report.frame(picture)
        self.events += self.frame.events
        for piece in self.frame.paths:
            kept = [point for point in self.paths.get(piece.track, []) if point["time"] < piece.start]
            self.paths[piece.track] = [*kept, *piece.points]

    def opinion(self, name, label):
        if name is None or label not in self.looks:
            return 0.0
        return LIMIT if self.looks[label] == name else -LIMIT

    def ids(self):
        """From the top of the picture down."""
        return [track.id for track in sorted(self.frame.tracks, key=lambda track: track.box.y)]

    def count(self, kind):
        return sum(event.type is kind for event in self.events)


def meet(stage, arriving, leaving):
    """People in lanes walk right, close up and part again. Returns the ids before, from the top lane down."""
    for number in range(90):
        apart = min(10 + 2 * abs(number - 55), 70)
        names = arriving if number < 40 else leaving if apart > 0.8 * HEIGHT else [None] * len(arriving)
        stage.show(*((name, 30 + 3 * number, 144 + apart * (lane - 1)) for lane, name in enumerate(names)))
        if number == 20:
            before = stage.ids()
    return before


def vanish(stage, returning, lane=130):
    """Someone walks, is hidden for two seconds, and someone appears too far ahead for the flow of one frame.

    That one cannot be told at first, and so gets a track. Returns the first id.
    """
    for number in range(30):
        stage.show(("ann", 30 + 3 * number, 100))
    [first] = stage.ids()
    for _ in range(20):
        stage.show()
    for number in range(20):
        stage.show((returning if number > 5 else None, 280 + 3 * number, lane))
    return first


def test_those_who_meet_and_keep_their_lanes_are_not_revised():
    stage = Stage()
    assert meet(stage, ["ann", "bob"], ["ann", "bob"]) == stage.ids()
    assert stage.count(EventType.TRACK_REVISED) == 0


def test_a_swap_is_undone_from_where_they_met():
    stage = Stage()
    ann, bob = meet(stage, ["ann", "bob"], ["bob", "ann"])
    assert stage.ids() == [bob, ann]
    revisions = [event for event in stage.events if event.type is EventType.TRACK_REVISED]
    assert {(event.track, event.swapped_with) for event in revisions} == {(ann, bob), (bob, ann)}
    assert [event.span.start for event in revisions] == pytest.approx([5.6, 5.6], abs=0.3)
    for track in (ann, bob):
        path = np.array(stage.paths[track])
        assert set(np.diff(path["frame"])) == {1}
        assert abs(np.diff(path["box"][:, 1])).max() * SHAPE[0] < 5


def test_without_relinking_the_swap_stays():
    stage = Stage(relink=False)
    assert meet(stage, ["ann", "bob"], ["bob", "ann"]) == stage.ids()


@pytest.mark.parametrize("order", [(1, 2, 0), (2, 0, 1)])
def test_a_cycle_of_three_is_undone(order):
    stage, names = Stage(), ["ann", "bob", "cyd"]
    before = meet(stage, names, [names[index] for index in order])
    assert stage.ids() == [before[index] for index in order]
    assert stage.count(EventType.TRACK_STARTED) == 3
    assert all(set(np.diff(np.array(path)["frame"])) == {1} for path in stage.paths.values())


def test_a_fragment_is_rejoined():
    stage = Stage()
    ann = vanish(stage, "ann")
    assert stage.ids() == [ann]
    assert [event.into for event in stage.events if event.type is EventType.TRACK_MERGED] == [ann]
    path = np.array(stage.paths[ann])
    assert set(np.diff(path["frame"])) == {1}
    assert path["frame"][path["occluded"]].tolist() == list(range(31, 51))


def test_a_merge_carries_the_box_of_the_track_that_is_absorbed():
    stage = Stage()
    vanish(stage, "ann")
    [merge] = [event for event in stage.events if event.type is EventType.TRACK_MERGED]
    assert (merge.box.y + merge.box.height / 2) * SHAPE[0] == pytest.approx(130, abs=3)


def test_a_stranger_is_not_joined():
    stage = Stage()
    assert vanish(stage, "bob") != stage.ids()[-1]
    assert (stage.count(EventType.TRACK_STARTED), stage.count(EventType.TRACK_MERGED)) == (2, 0)


def test_a_double_who_appears_out_of_reach_is_not_joined():
    stage = Stage()
    assert vanish(stage, "ann", lane=255) != stage.ids()[-1]
    assert stage.count(EventType.TRACK_MERGED) == 0


def test_a_track_that_takes_the_window_of_its_own_part_is_not_merged_into_itself():
    stage = Stage()
    for number in range(40):
        stage.show(("ann", 30 + 3 * number, 100), part_of=NOBODY if number < 20 else 0)
    assert (stage.count(EventType.TRACK_STARTED), stage.count(EventType.TRACK_MERGED)) == (1, 0)
