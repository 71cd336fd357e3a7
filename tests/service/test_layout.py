"""Lines and zones as settings, and through the Python API, the command and a real service."""

import json
import re

import av
import pytest

import hebbtrack
from hebbtrack.recording.log import write_log
from hebbtrack.recording.totals import Totals
from hebbtrack.schemas.layout import MAX_LINES, MAX_ZONE_CORNERS
from hebbtrack_workers.counting.layout import Layout, Zone
from hebbtrack_workers.results import Event, EventType, Frame
from tests.support.calibration import pairs
from tests.support.listening import Listener
from tests.support.ports import free_port
from tests.support.service import run, serving
from tests.support.visits import CAMERA, SPEED_M_S, there_and_back

DOOR = {"name": "[b]door[/] :x:", "from": [0.5, 0], "to": [0.5, 1], "directions": {"in": "[i]east"}}
HALL = {"name": "hall", "polygon": [[0.25, 0], [0.75, 0], [0.75, 1], [0.25, 1]], "loitering_s": 1}


@pytest.mark.parametrize(
    ("drawn", "complaint"),
    [
        ({"lines": [DOOR, DOOR]}, "lines has 2 named '[b]door[/] :x:'"),
        ({"lines": [DOOR | {"to": [320, 240]}]}, "lines[0].to must be in fractions of the frame"),
        ({"lines": [DOOR | {"to": [0.5, 0.001]}]}, "lines[0] is too short"),
        ({"lines": [DOOR | {"form": [0, 0]}]}, "lines[0].form is not a known key; did you mean 'from'?"),
        ({"lines": [DOOR | {"directions": {"left": "x"}}]}, "directions.left is not a known key; the keys are in, out"),
        ({"lines": [DOOR | {"name": "a\x1b[2J"}]}, "lines[0].name must be one line of text"),
        ({"lines": [DOOR | {"name": str(n)} for n in range(MAX_LINES + 1)]}, "lines must have at most 32"),
        ({"zones": [HALL | {"name": " "}]}, "zones[0].name must be one line of text, and not blank"),
        ({"zones": [HALL | {"polygon": [[0, 0], [1, 1]]}]}, "zones[0].polygon needs at least three corners"),
        ({"zones": [HALL | {"polygon": [[0, 0], [1, 1], [1, 0], [0, 1]]}]}, "zones[0].polygon has sides that cross"),
        ({"zones": [HALL | {"polygon": [[0, 0]] * (MAX_ZONE_CORNERS + 1)}]}, "zones[0].polygon must have at most 32"),
        ({"zones": [HALL | {"loitering_s": 0}]}, "zones[0].loitering_s must be greater than 0"),
    ],
)
def test_a_wrong_line_or_zone_is_refused_by_name(drawn, complaint):
    with pytest.raises(hebbtrack.SettingError, match=re.escape(complaint)):
        hebbtrack.Tracker(**drawn)


def test_python_takes_lines_and_zones(visits):
    listener, frames = Listener(), list(hebbtrack.track(visits, lines=[DOOR], zones=[HALL], calibration=pairs(CAMERA)))
    for frame in frames:
        listener.hear(frame)
    assert listener.story(DOOR["name"]) == ["in", "in", "out"]
    assert {track.zones for frame in frames for track in frame.tracks} == {(), ("hall",)}
    speeds = [event.speed for event in listener.standing.values() if event.type == "zone.exited"]
    assert speeds == pytest.approx([SPEED_M_S] * 3, abs=0.3)


def test_a_tracker_that_is_closed_empties_its_zones():
    tracker, scene = hebbtrack.Tracker(zones=[HALL]), there_and_back()
    for rgb, seconds, _ in zip(scene.rgb_frames(), scene.times_s(), range(26), strict=False):
        frame = tracker.update(rgb, seconds)
    assert [track.zones for track in frame.tracks] == [("hall",)]
    assert [event.type for event in tracker.close().events][-2:] == ["zone.exited", "track.ended"]


def test_the_command_draws_them_and_ends_with_their_totals(tmp_path, visits):
    (tmp_path / "site.yaml").write_text(json.dumps({"cameras": [{"lines": [DOOR], "zones": [HALL]}]}))
    done = run("track", visits, "--config", tmp_path / "site.yaml", "--video", tmp_path / "seen.mp4")
    rows = [re.split(r"\s{2,}", line.strip()) for line in done.stderr.splitlines()]
    assert [DOOR["name"], "[i]east: 2", "1"] in rows
    assert rows[-3] == ["Zone", "Entered", "Most at once", "Mean stay", "Longest", "Loitered"]
    assert (rows[-1][:2], rows[-1][-1]) == (["hall", "3"], "3")
    with av.open(tmp_path / "seen.mp4") as video:
        image = next(video.decode()).to_ndarray(format="rgb24").astype(int)
    yellowness = (image[..., 0] - image[..., 2])[200:].mean(axis=0)
    assert (yellowness.argmax(), yellowness.argmin() % 160) == pytest.approx((160, 80), abs=1)


def test_a_retraction_names_its_target_in_the_log_and_leaves_the_totals(tmp_path):
    entries = [Event(EventType.ZONE_ENTERED, time, "camera", zone="hall", key=str(time)) for time in (1, 2, 3, 5)]
    events = (
        *entries,
        Event(EventType.ZONE_EXITED, 4, "camera", zone="hall", key="4"),
        Event(EventType.EVENT_RETRACTED, 2, "camera", zone="hall", key="2", undoes=EventType.ZONE_ENTERED),
    )
    write_log(tmp_path / "log.jsonl", [Frame("camera", 5, 1, None, 64, 48, (), events, ())])
    last = json.loads((tmp_path / "log.jsonl").read_text().splitlines()[-1])
    assert (last["seq"], last["target"]) == (6, 2)
    totals = Totals(Layout(zones=(hall := Zone("hall", ()),)))
    totals.add(events)
    assert (len(totals.of_zone(hall, EventType.ZONE_ENTERED)), totals.peak_occupancy(hall)) == (3, 2)
    totals.add([Event(kind, 6, "camera", zone="hall", key=kind) for kind in (EventType.ZONE_EXITED, entries[0].type)])
    assert totals.peak_occupancy(hall) == 2


def test_drawn_over_rest_they_are_shown_and_kept_and_count_without_ending_a_track(tmp_path):
    drawn = {"lines": [DOOR], "zones": [{"name": "all", "polygon": [[0, 0], [1, 0], [1, 1], [0, 1]]}]}
    with serving(tmp_path, "sim://plaza") as served, served.stream("since=0") as stream:
        camera = stream.until("track.started")["camera"]
        assert served.http.patch(f"/v1/cameras/{camera}", json=drawn).json().items() >= drawn.items()
        assert stream.until("zone.entered")["zone"] == "all"
        served.http.patch(f"/v1/cameras/{camera}", json={"zones": None})
        assert stream.until("zone.exited")["dwell_s"] >= 0
        assert not [event for event in stream.events if event.get("reason") == "shutdown"]
        other = {"id": "door", "url": f"rtsp://127.0.0.1:{free_port()}/door", **drawn}
        assert served.http.post("/v1/cameras", json=other).status_code == 201
    with serving(tmp_path, "sim://plaza") as served:
        assert served.get(f"/v1/cameras/{camera}").items() >= {"lines": [DOOR], "zones": []}.items()
        assert served.get("/v1/cameras/door").items() >= drawn.items()
