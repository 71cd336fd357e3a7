from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from hebbtrack.schemas.cameras import MAX_CAMERAS
from hebbtrack_workers.simulation.camera import Camera
from tests.support.calibration import pairs
from tests.support.ports import free_port
from tests.support.service import Served, eventually, serving


@pytest.fixture(scope="module")
def served(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Served]:
    folder = tmp_path_factory.mktemp("cameras")
    (folder / "site.yaml").write_text("cameras: [{id: plaza, url: 'sim://plaza', name: Plaza}]")
    with serving(folder, "--config", folder / "site.yaml") as served:
        yield served


def unreachable() -> str:
    return f"rtsp://127.0.0.1:{free_port()}/stream"


def test_a_camera_that_is_down_is_added_and_says_why(served):
    camera = {"id": "down", "url": unreachable()}
    response = served.http.post("/v1/cameras", json=camera)
    assert (response.status_code, response.headers["location"]) == (201, "/v1/cameras/down")
    assert served.http.post("/v1/cameras", json=camera).status_code == 409
    assert "refused" in served.camera_when("down", "offline")["error"]
    assert served.http.get("/v1/cameras/down/snapshot.jpg").status_code == 409
    assert [camera["id"] for camera in served.items("/v1/cameras", limit=1)] == ["down", "plaza"]

    history = eventually(lambda: served.items("/v1/events", camera="down"))
    assert served.http.delete("/v1/cameras/down").status_code == 204
    assert served.http.get("/v1/cameras/down").status_code == 404
    assert served.items("/v1/events", camera="down") == history


@pytest.mark.parametrize(
    ("fields", "detail"),
    [
        ({"url": "sim://plaza"}, "url must start with rtsp://"),
        ({"url": __file__}, "url must start with rtsp://"),
        ({"url": f"file://{__file__}"}, "url must start with rtsp://"),
        ({"url": f"concat:{__file__}|http://127.0.0.1/"}, "url must start with rtsp://"),
        ({"url": "udp://127.0.0.1:5000"}, "url must start with rtsp://"),
        ({"url": "rtsp://me:hunter2@127.0.0.1:0/"}, "needs a host"),
        ({"url": "rtsp://me:hunter2@127.0.0.1/" + "x" * 2048}, "url must have at most 2048"),
        ({"password": ["hunter2"]}, "password must be"),
        ({"password": "hunter2"}, "no user name"),
        ({"url": "rtsp://me:hunter2/x@127.0.0.1/"}, "ambiguous"),
        ({"url": None, "password": "hunter2"}, "url must be a valid string"),
        ({"password_file": __file__}, "password_file is not a known key"),
        ({"password": "hunter2" * 50}, "password must have at most 256"),
        ({"id": "../x"}, "id may hold only"),
        ({"classifier": "magic"}, "classifier must be one of"),
        ({"calibration": __file__}, "calibration must be given inline"),
        ({"calibration": pairs(Camera())[:3]}, "calibration cannot be used: it takes at least 4 pairs"),
        ({"masks": [[[0, 0], [640, 0], [640, 40]]]}, "masks[0][1] must be in fractions of the frame"),
        ({"masks": [[[0, 0], [0.5, 0.5], [1, 1]]]}, "masks[0] needs at least three corners"),
        ({"masks": [[[0, 0], [1, 0], [1, 1]]] * 33}, "masks must have at most 32"),
        ({"remember_s": -1}, "remember_s must be greater than or equal to 0"),
    ],
)
def test_a_bad_camera_is_refused_without_its_password(served, fields, detail):
    response = served.http.post("/v1/cameras", json={"id": "bad", "url": unreachable()} | fields)
    assert response.status_code == 422
    assert detail in response.json()["detail"]
    assert "hunter2" not in response.text


@pytest.mark.parametrize(
    ("body", "status"), [(b"{", 422), (b"[]", 422), (b'{"name": "\\ud800"}', 422), (b" " * 270_000, 413)]
)
def test_a_bad_body_is_refused(served, body, status):
    response = served.http.patch("/v1/cameras/plaza", content=body, headers={"Content-Type": "application/json"})
    assert response.json()["status"] == status


def test_a_configured_camera_is_read_only_in_the_fields_set_there(served):
    assert served.get("/v1/cameras/plaza")["read_only"] == ["name", "url"]
    assert served.http.patch("/v1/cameras/plaza", json={"name": "Square"}).status_code == 409
    assert served.http.delete("/v1/cameras/plaza").status_code == 409


def test_snapshots_have_the_size_asked_for(served):
    url = served.camera_when("plaza", "online")["snapshot_url"]
    widths = [
        cv2.imdecode(np.frombuffer(served.http.get(url + extra).content, np.uint8), cv2.IMREAD_COLOR).shape[1]
        for extra in ("", "&width=200")
    ]
    assert widths == [served.get("/v1/cameras/plaza/preview")["frame"]["width"], 200]


def test_a_new_rate_applies_without_a_restart_and_disabling_ends_the_tracks(served):
    def change(**fields: object) -> dict:
        return served.http.patch("/v1/cameras/plaza", json=fields).raise_for_status().json()

    served.camera_when("plaza", "online")
    with served.stream("camera=plaza") as stream:
        change(max_fps=2)
        numbers = [stream.until("frame")["number"] for _ in range(6)]
        assert numbers[-1] - numbers[-2] > 2
        change(max_fps=None)
        stream.until("frame", lambda frame: frame["tracks"])
        assert "camera.offline" not in [event["type"] for event in stream.events]

        assert change(enabled=False)["state"] == "offline"
        assert stream.until("camera.offline")["reason"] == "shutdown"
        assert {track["state"] for track in served.items("/v1/tracks")} == {"ended"}
        change(enabled=True)
        stream.until("camera.online")


def test_a_camera_shows_its_lag(served):
    served.camera_when("plaza", "online")
    camera = eventually(lambda: (shown := served.get("/v1/cameras/plaza"))["frames_processed"] and shown)
    assert camera["lag_s"] > 0
    assert isinstance(camera["overloaded"], bool)


def test_there_is_a_limit_to_cameras(served):
    spare = [{"id": f"spare-{n}", "url": unreachable(), "enabled": False} for n in range(MAX_CAMERAS)]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda camera: served.http.post("/v1/cameras", json=camera), spare))
    assert len(served.items("/v1/cameras")) == MAX_CAMERAS
    refusals = [answer.json()["detail"] for answer in answers if answer.status_code == 409]
    assert set(refusals) == {"a service has at most 256 cameras"}
    for camera in spare:
        served.http.delete(f"/v1/cameras/{camera['id']}")


def test_cors_is_off_by_default(served):
    response = served.http.get("/v1/cameras", headers={"Origin": "https://app.example"})
    assert "access-control-allow-origin" not in response.headers
