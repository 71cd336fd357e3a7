import numpy as np

from hebbtrack_models.evidence import LIMIT
from hebbtrack_workers.identities import LEAST_LOOKS, LOOK_S, MAX_LOOKS, MAX_VISITS_EACH, Identities
from hebbtrack_workers.messages import Lesson, Moment, Visit

ENOUGH = LEAST_LOOKS + 1
MAX_VISITS = 40
NO_ROWS = np.zeros(0)


class Door:
    """Tracks come and go. It also stands in for the classifier, which says what `show` is told to."""

    def __init__(self, remember_s=1e6):
        self.now_s, self.present, self.forgotten, self.matches = 0.0, {}, [], []
        self.identities = Identities(self, remember_s, MAX_VISITS)

    def recall(self, windows, labels):
        assert not set(labels) & set(self.forgotten)
        shown = list(self.likeness.values())
        return np.array([[shown[window].get(label, -LIMIT) for label in labels] for window in windows], np.float32)

    def forget(self, labels):
        self.forgotten += labels

    def tick(self, seconds, labelled=None, departed=(), forgotten=()):
        self.now_s += seconds
        moment = Moment(self.now_s, seconds, self.now_s, 0)
        lesson = Lesson(NO_ROWS, NO_ROWS, [], labelled or {}, list(departed), list(forgotten))
        self.identities.update(moment, lesson)
        self.identities.expire(moment)
        return moment, lesson

    def show(self, likeness, looks=ENOUGH):
        """`likeness` is, for each label in view, the evidence for the remembered labels that it resembles."""
        self.likeness = likeness
        for _ in range(looks):
            moment, lesson = self.tick(1.01 * LOOK_S, {label: row for row, label in enumerate(likeness)})
            for label in likeness:
                self.present.setdefault(label, Visit(label, f"own {label}", self.now_s, self.now_s))
            for match in self.identities.review(moment, lesson, lambda: list(self.present.values())):
                self.matches.append(match)
                self.present[match.label] = self.present[match.label]._replace(identity=match.identity)
            assert len({visit.identity for visit in self.present.values()}) == len(self.present)
        return [self.present[label].identity for label in likeness]

    def leave(self, *labels):
        self.tick(0.0, departed=[self.present.pop(label)._replace(end_s=self.now_s) for label in labels])

    def visited_by(self, *labels):
        self.show({label: {} for label in labels}, 1)
        self.leave(*labels)
        return self


def test_someone_who_returns_is_matched_once_after_enough_looks():
    door = Door().visited_by(1, 2)
    assert door.show({3: {2: LIMIT}}, LEAST_LOOKS - 1) == ["own 3"]
    assert door.show({3: {2: LIMIT}}) == ["own 2"]
    [match] = door.matches
    assert 0.9 < match.score <= 1


def test_a_stranger_keeps_an_identity_of_their_own():
    assert Door().visited_by(1).show({2: {}, 3: {1: 0.0}}) == ["own 2", "own 3"]


def test_someone_who_is_as_like_two_is_matched_to_neither():
    assert Door().visited_by(1, 2).show({3: {1: LIMIT, 2: LIMIT}}) == ["own 3"]


def test_of_two_in_view_only_the_more_alike_gets_an_identity():
    assert Door().visited_by(1).show({2: {1: LIMIT / 2}, 3: {1: LIMIT}}) == ["own 2", "own 1"]


def test_a_better_claim_takes_an_identity_from_a_worse():
    door = Door().visited_by(1)
    assert door.show({2: {1: LIMIT / 2}}) == ["own 1"]
    assert door.show({2: {1: LIMIT / 2}, 3: {1: LIMIT}}) == ["own 2", "own 1"]


def test_nobody_is_matched_to_someone_who_was_in_view_with_them():
    door = Door()
    door.show({1: {}, 2: {}})
    door.leave(1)
    assert door.show({2: {1: LIMIT}}) == ["own 2"]


def test_a_wrong_match_is_corrected():
    door = Door().visited_by(1, 2)
    assert door.show({3: {1: LIMIT}}) == ["own 1"]
    assert door.show({3: {2: LIMIT}}, 8 * ENOUGH) == ["own 2"]
    assert all(0 <= match.score <= 1 for match in door.matches)


def test_after_many_looks_the_answer_stands():
    door = Door().visited_by(1)
    door.show({2: {1: LIMIT}}, 4 * MAX_LOOKS)
    assert door.show({2: {}}, 40 * MAX_LOOKS) == ["own 1"]


def test_a_visit_is_forgotten_when_its_time_is_up():
    door = Door(remember_s=60).visited_by(1)
    door.tick(59)
    assert door.forgotten == []
    door.tick(2)
    assert door.forgotten == [1]
    assert door.show({2: {1: LIMIT}}) == ["own 2"]


def test_a_match_outlasts_the_visit_that_it_was_made_by():
    door = Door(remember_s=60).visited_by(1)
    door.tick(30)
    door.visited_by(2).show({3: {1: LIMIT}})
    door.tick(31)
    assert door.forgotten == [1]
    assert door.show({3: {}}) == ["own 1"]


def test_with_no_time_to_remember_a_learner_goes_with_its_track():
    assert Door(remember_s=0).visited_by(1).forgotten == [1]


def test_the_learner_of_a_track_that_came_to_nothing_is_forgotten():
    door = Door()
    door.tick(0.1, forgotten=[4, 5])
    assert door.forgotten == [4, 5]


def test_only_the_latest_visits_are_remembered():
    assert Door().visited_by(*range(MAX_VISITS + 3)).forgotten == [0, 1, 2]


def test_only_the_latest_visits_of_a_regular_are_remembered():
    door = Door().visited_by(0)
    for label in range(1, MAX_VISITS_EACH + 2):
        assert door.show({label: {label - 1: LIMIT}}) == ["own 0"]
        door.leave(label)
    assert door.forgotten == [0, 1]
