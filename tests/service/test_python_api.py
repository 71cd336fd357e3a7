import subprocess
import sys
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

import hebbtrack
from tests.support.calibration import pairs
from tests.support.ports import free_port
from tests.support.rtsp import PASSWORD, USERNAME, publishing
from tests.support.visits import CAMERA, FPS, FRAME_COUNT, NEAR_M, SPEED_M_S, WHOLE_FRAME, there_and_back

BLACK = np.zeros((48, 64, 3), np.uint8)


def test_a_video_gives_every_frame_and_ends_every_track(visits):
    frames = list(hebbtrack.track(visits, start_time=1000, warm=True))
    assert [frame.time for frame in frames] == pytest.approx(1000 + np.arange(FRAME_COUNT) / FPS)
    counts = Counter(event.type for frame in frames for event in frame.events)
    assert counts["track.started"] - counts["track.merged"] == counts["track.ended"] == 3
    assert {track.world for frame in frames for track in frame.tracks} == {None}


def test_a_calibrated_track_has_its_place_and_speed_in_metres(visits):
    frames = list(hebbtrack.track(visits, calibration=pairs(CAMERA)))[22:32]
    places = np.array([frame.tracks[0].world for frame in frames])
    assert places[:, :2] == pytest.approx(there_and_back().actors[0].place([frame.time for frame in frames]), abs=0.5)
    assert np.median(places[:, 2]) == pytest.approx(SPEED_M_S, abs=0.4)


@pytest.mark.parametrize(("remember_s", "identities"), [(600, 2), (0, 3)])
def test_someone_who_comes_back_is_recognised_for_as_long_as_asked(visits, remember_s, identities):
    ends = [e for f in hebbtrack.track(visits, remember_s=remember_s) for e in f.events if e.type == "track.ended"]
    assert len({event.identity for event in ends}) == identities


def test_a_tracker_takes_your_own_frames_and_masks_hide_them():
    tracker, blind = hebbtrack.Tracker(camera="mine"), hebbtrack.Tracker(masks=[np.array(WHOLE_FRAME, np.float32)])
    assert tracker.close() is None
    for index, rgb in zip(range(30), there_and_back().rgb_frames(), strict=False):
        frame = tracker.update(rgb, index / FPS)
        assert blind.update(rgb, index / FPS).tracks == ()
    (track,) = frame.tracks
    assert (frame.camera, frame.number, track.state) == ("mine", 30, hebbtrack.TrackState.MOVING)
    assert CAMERA.ground_at(0.5, track.box.y + track.box.height)[1] == pytest.approx(NEAR_M, abs=0.5)
    assert ("track.ended", track.id) in [(event.type, event.track) for event in tracker.close().events]


@pytest.mark.parametrize(
    ("rgb", "seconds", "cause"),
    [
        (BLACK[..., 0], 2, "must be uint8 RGB"),
        (BLACK / 255, 2, "not float64"),
        (BLACK, 1, "must rise"),
        (BLACK, np.nan, "must be finite"),
    ],
)
def test_a_bad_frame_is_refused_and_the_tracker_goes_on(rgb, seconds, cause):
    tracker = hebbtrack.Tracker()
    tracker.update(BLACK, 1)
    with pytest.raises(hebbtrack.SettingError, match=cause):
        tracker.update(rgb, seconds)
    assert tracker.update(BLACK, 2).number == 2


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"warm": True}, "has no end"),
        ({"classifier": "magic"}, "classifier must be one of"),
        ({"calibration": "missing.xml"}, "cannot read the calibration file missing.xml"),
        ({"masks": WHOLE_FRAME}, r"masks\[0\]\[0\] must be a list"),
    ],
)
def test_a_wrong_argument_is_refused_before_any_frame_is_asked_for(keywords, cause):
    with pytest.raises(hebbtrack.SettingError, match=cause):
        hebbtrack.track("sim://plaza", **keywords)


def test_a_camera_is_tracked_and_its_tracks_end_when_it_goes_away(mediamtx, visits):
    url = mediamtx.url(protected=True)
    with closing(hebbtrack.track(url, username=USERNAME, password=PASSWORD)) as frames:
        with publishing(url, visits, loop=True):
            next(frame for frame in frames if frame.tracks)
        reasons = (event.reason for frame in frames for event in frame.events if event.type == "track.ended")
        assert next(reasons) == "camera_offline"


@pytest.mark.parametrize("source", ["missing.mp4", __file__, "rtsp://me:hunter2@127.0.0.1:{port}/door"])
def test_a_source_that_cannot_be_read_raises_without_its_password(source):
    with pytest.raises(hebbtrack.SourceError) as raised:
        next(hebbtrack.track(source.format(port=free_port())))
    assert "hunter2" not in str(raised.value)


def test_a_classifier_learns_scores_and_forgets():
    random = np.random.default_rng(0)
    colours = {7: (200, 40, 40), -3: (40, 60, 200), 10**12: (40, 160, 60)}

    def patch(label):
        return np.clip(random.normal(colours[label], 12, (64, 32, 3)), 0, 255).astype(np.uint8)

    learner = hebbtrack.make_classifier()
    assert learner.scores(patch(7)) == {}
    for label in [*colours] * 5:
        learner.learn(patch(label), label)
    for label in colours:
        scores = learner.scores(patch(label), mask=np.full((64, 32), 255, np.uint8))
        assert (scores.keys(), max(scores, key=scores.get)) == (colours.keys(), label)
    learner.forget(7)
    learner.forget(7)
    assert learner.scores(patch(7)).keys() == {-3, 10**12}
    with pytest.raises(hebbtrack.SettingError, match="must be uint8 of shape"):
        learner.learn(BLACK, 1)
    with pytest.raises(hebbtrack.SettingError, match="no classifier 'magic'"):
        hebbtrack.make_classifier("magic")


def test_every_public_name_exists_and_the_service_loads_no_kernels():
    assert [name for name in hebbtrack.__all__ if not hasattr(hebbtrack, name)] == []
    code = "import sys, hebbtrack.cli, hebbtrack.server; print({'numba', 'cv2'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
