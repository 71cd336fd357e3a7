"""People who are hidden by the post or by each other, and people who come back."""

import pytest

from benchmarks.metrics import score
from hebbtrack import EventType
from tests.support.watching import assert_ids_kept

OCCLUDED, RESUMED = EventType.TRACK_OCCLUDED, EventType.TRACK_RESUMED
BEHIND_THE_POST = pytest.mark.parametrize("name", ["post-pass", "post-pause"])
FIRST_VISIT, STRANGER, RETURN = 1, 2, 3


@BEHIND_THE_POST
def test_the_id_is_kept_behind_the_post(watch, name):
    assert_ids_kept(watch(name))


@BEHIND_THE_POST
def test_the_track_is_occluded_and_then_resumes(watch, name):
    assert watch(name).story_of(1, OCCLUDED, RESUMED) == [OCCLUDED, RESUMED]


@pytest.mark.parametrize("name", ["meet-turn-back", "meet-turn-back-dark"])
def test_two_who_meet_hide_each_other_and_turn_back_keep_their_ids(watch, name):
    assert_ids_kept(watch(name))


@pytest.mark.parametrize("name", ["post-meet-turn-back", "post-meet-walk-on"])
def test_appearance_tells_who_comes_out_from_behind_the_post(watch, name):
    """For a quarter of the visit both stand unseen on one spot, where either box may be counted for the other."""
    assert_ids_kept(watch(name), least_cover=0.75)


def test_two_who_walk_side_by_side_get_a_box_each(watch):
    watched = watch("side-by-side")
    assert watched.outcome.track_count == 2
    assert score(watched.truth, watched.outcome.final).idf1 > 80


def test_each_visit_is_a_track_that_ends_at_the_edge(watch):
    watched = watch("return-and-stranger")
    assert_ids_kept(watched)
    assert [event.reason for event in watched.outcome.events(EventType.TRACK_ENDED)] == ["left"] * 3


def test_someone_who_returns_is_matched_to_their_identity(watch):
    watched = watch("return-and-stranger")
    (first,) = watched.events_of(FIRST_VISIT, EventType.TRACK_STARTED)
    matches = watched.events_of(RETURN, EventType.IDENTITY_MATCHED)
    assert [match.identity for match in matches] == [first.identity]


def test_a_stranger_is_matched_to_nobody(watch):
    assert watch("return-and-stranger").events_of(STRANGER, EventType.IDENTITY_MATCHED) == []
