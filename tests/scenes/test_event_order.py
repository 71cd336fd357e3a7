"""What a subscriber may rely on, however well or badly a crowd is tracked."""

from collections import defaultdict

import numpy as np
import pytest

from hebbtrack import EventType

STARTED, ENDED, MERGED = EventType.TRACK_STARTED, EventType.TRACK_ENDED, EventType.TRACK_MERGED


@pytest.fixture(params=[("crowd",), ("crowd-dense", 1), ("crowd-dark", 2), ("eye-level",)], ids=lambda scene: scene[0])
def outcome(request, watch):
    outcome = watch(*request.param).outcome
    assert outcome.track_count > 1
    return outcome


def stories(outcome):
    """The types of each track's events, in order."""
    by_track = defaultdict(list)
    for event in outcome.events(*EventType):
        if event.track is not None:
            by_track[event.track].append(event.type)
    return by_track.values()


def replay(outcome):
    """Each frame, with the tracks that were open at any time during it, and those that it leaves open."""
    still_open = set()
    for frame in outcome.frames:
        during = still_open | {event.track for event in frame.events if event.type is STARTED}
        still_open = during - {event.track for event in frame.events if event.type in (ENDED, MERGED)}
        yield frame, during, still_open


def test_a_track_starts_once_and_before_all_else(outcome):
    assert [story for story in stories(outcome) if story[0] is not STARTED or story.count(STARTED) > 1] == []


def test_a_track_ends_or_merges_once(outcome):
    assert [story for story in stories(outcome) if story.count(ENDED) + story.count(MERGED) != 1] == []


def test_a_merge_is_the_last_event_of_a_track(outcome):
    assert [story for story in stories(outcome) if MERGED in story[:-1]] == []


def test_a_track_merges_into_one_that_has_started_and_has_not_merged(outcome):
    standing = set()
    for event in outcome.events(STARTED, MERGED):
        if event.type is STARTED:
            standing.add(event.track)
        else:
            standing.remove(event.track)
            assert event.into in standing


def test_a_track_resumes_only_when_it_was_occluded(outcome):
    for story in stories(outcome):
        changes = [kind for kind in story if kind in (EventType.TRACK_OCCLUDED, EventType.TRACK_RESUMED)]
        assert set(changes[::2]) <= {EventType.TRACK_OCCLUDED}
        assert set(changes[1::2]) <= {EventType.TRACK_RESUMED}


def test_a_track_is_in_frames_only_between_its_start_and_its_end(outcome):
    for frame, during, still_open in replay(outcome):
        # The last frame also holds the events that close the recording.
        allowed = during if frame is outcome.frames[-1] else still_open
        assert {track.id for track in frame.tracks} <= allowed, f"in frame {frame.number}"


def test_two_tracks_in_view_never_share_an_identity(outcome):
    for frame in outcome.frames:
        assert len({track.identity for track in frame.tracks}) == len(frame.tracks), f"in frame {frame.number}"
    revised = outcome.by_identity[["frame", "id"]].tolist()
    assert len(set(revised)) == len(revised)


def test_a_final_path_has_one_point_for_each_frame(outcome):
    tracks = np.unique(outcome.final["id"])
    assert len(tracks) == outcome.track_count
    for track in tracks:
        assert set(np.diff(outcome.final["frame"][outcome.final["id"] == track]).tolist()) <= {1}, f"track {track}"


def test_the_points_of_a_path_carry_the_rising_times_of_their_frames(outcome):
    times = np.array([frame.time for frame in outcome.frames])
    for piece in (piece for frame in outcome.frames for piece in frame.paths):
        assert (np.diff(piece.points["time"], prepend=np.nextafter(piece.start, -np.inf)) > 0).all()
        assert piece.points["time"] == pytest.approx(times[piece.points["frame"] - 1])
