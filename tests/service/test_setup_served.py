"""Calibration, masks and identities, through a real service."""

import json
from statistics import median

import pytest

from tests.support.calibration import pairs
from tests.support.ports import free_port
from tests.support.service import serving
from tests.support.visits import CAMERA, NEAR_M, SPEED_M_S

CLOCK = [[0, 0], [0.3, 0], [0.3, 0.05], [0, 0.05]]


def test_a_calibrated_camera_gives_metres_and_recognises_who_comes_back(tmp_path, visits):
    (tmp_path / "marks.json").write_text(json.dumps(pairs(CAMERA)))
    camera = {"id": "plaza", "url": str(visits), "calibration": str(tmp_path / "marks.json")}
    (tmp_path / "site.yaml").write_text(json.dumps({"cameras": [camera]}))
    with serving(tmp_path, "--config", tmp_path / "site.yaml") as served, served.stream("since=0") as stream:
        assert served.get("/v1/cameras/plaza")["calibration"] == {"points": pairs(CAMERA)}
        stream.until("camera.offline")
        speeds = [track["world"]["speed"] for message in stream.seen for track in message.get("tracks", ())]
        assert median(speeds) == pytest.approx(SPEED_M_S, abs=0.5)
        match = [event for event in stream.events if event["type"] == "identity.matched"][-1]
        identity = served.get(f"/v1/identities/{match['previous']}")
        back, there = identity["visits"]
        assert (identity["id"], back["id"]) == (match["identity"], match["track"])
        assert [one["visit_count"] for one in served.items("/v1/identities")] == [1, 2]
        path = served.items(f"/v1/tracks/{there['id']}/path")
        assert path[len(path) // 2]["world"]["y"] == pytest.approx(NEAR_M, abs=0.5)


def test_a_setup_made_over_rest_is_shown_kept_and_cleared(tmp_path):
    setup = {"masks": [CLOCK], "calibration": {"points": pairs(CAMERA)}, "remember_s": 0}

    def setup_of(camera):
        return {key: camera[key] for key in setup}

    with serving(tmp_path) as served:
        camera = {"id": "door", "url": f"rtsp://127.0.0.1:{free_port()}/door", **setup, "calibration": pairs(CAMERA)}
        assert setup_of(served.http.post("/v1/cameras", json=camera).json()) == setup
        assert setup_of(served.http.patch("/v1/cameras/door", json={"name": "Door"}).json()) == setup
    with serving(tmp_path) as served:
        assert setup_of(served.get("/v1/cameras/door")) == setup
        cleared = served.http.patch("/v1/cameras/door", json=dict.fromkeys(setup)).json()
        assert setup_of(cleared) == {"masks": [], "calibration": None, "remember_s": 600}


def test_each_camera_has_its_own_classifier_and_a_missing_library_stops_only_that_one(tmp_path):
    cameras = [
        {"id": "tree", "url": "sim://plaza", "classifier": "ihdr"},
        {"id": "core", "url": "sim://plaza", "classifier": "htm-soft", "htm_core": True},
    ]
    (tmp_path / "site.yaml").write_text(json.dumps({"cameras": cameras}))
    (tmp_path / "htm.py").touch()  # hides any build of htm.core
    with (
        serving(tmp_path, "--config", tmp_path / "site.yaml", PYTHONPATH=str(tmp_path)) as served,
        served.stream("since=0") as stream,
    ):
        assert stream.until("track.started")["camera"] == "tree"
        assert served.get("/v1/cameras/tree")["classifier"] == "ihdr"
        assert "needs htm.core" in served.camera_when("core", "offline")["error"]
