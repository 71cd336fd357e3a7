"""`hebbtrack serve` as a whole, from the camera to the client."""

import os
import pty
import re
import signal
import socket
import stat
import subprocess
from urllib.parse import quote

import cv2
import httpx
import numpy as np
import pytest

from tests.support.ports import free_port
from tests.support.rtsp import PASSWORD, USERNAME, publishing
from tests.support.service import HEBBTRACK, environment, eventually, processes, run, serving


def test_tracks_of_an_rtsp_camera_come_over_the_websocket_and_are_found_over_rest(mediamtx, tmp_path):
    url = mediamtx.url()
    with serving(tmp_path, url) as served, served.stream("since=0") as stream:
        stream.until("camera.offline")
        with publishing(url, "sim://plaza"):
            online = stream.until("camera.online")
            stream.until("frame", lambda frame: len(frame["tracks"]) >= 2)
            camera = eventually(lambda: (shown := served.get(f"/v1/cameras/{online['camera']}"))["fps"] and shown)
        stream.until("camera.offline")

        assert (camera["state"], camera["url"]) == ("online", url)
        assert camera["frames_processed"] > 0
        assert served.items("/v1/events") == stream.events
        ends = {event["track"]: event for event in stream.events if event["type"] == "track.ended"}
        assert "camera_offline" in {end["reason"] for end in ends.values()}
        shown_live = {track["id"] for message in stream.seen for track in message.get("tracks", ())}
        assert {served.get(f"/v1/tracks/{track}")["id"] for track in shown_live} <= ends.keys()
        tracks = served.items("/v1/tracks", camera=camera["id"])
        assert {track["id"] for track in tracks} == ends.keys()
        for track in tracks:
            end = ends[track["id"]]
            assert (track["identity"], track["ended_at"]) == (end["identity"], end["summary"]["ended_at"])
            path = served.items(f"/v1/tracks/{track['id']}/path")
            assert (path[0]["time"], path[-1]["time"]) == (track["started_at"], track["ended_at"])
            jpeg = served.http.get(track["thumbnail_url"]).content
            height, width, _ = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR).shape
            assert height > width


def test_a_password_shows_in_no_answer_log_or_process_list(mediamtx, tmp_path):
    url, wrong = mediamtx.url(protected=True), "wrong-canary"
    login = {"HEBBTRACK_USERNAME": USERNAME, "HEBBTRACK_PASSWORD": PASSWORD, "HEBBTRACK_LOG_LEVEL": "debug"}
    in_url = f"rtsp://{USERNAME}:{quote(PASSWORD, safe='')}@127.0.0.1:{free_port()}/"
    with publishing(url, "sim://plaza"), serving(tmp_path, url, **login) as served:
        (camera,) = served.items("/v1/cameras")
        answers = [
            served.http.post("/v1/cameras", json={"id": "wrong", "url": url, "username": USERNAME, "password": wrong}),
            served.http.post("/v1/cameras", json={"id": "down", "url": in_url}),
            served.http.post("/v1/cameras", json={"url": in_url, "password": PASSWORD}),
        ]
        assert served.camera_when(camera["id"], "online")["has_password"]
        assert "password" in served.camera_when("wrong", "offline")["error"]
        eventually(lambda: len(served.items("/v1/events", type="camera.offline")) == 2)
        answers += map(served.http.get, ["/v1/cameras", "/v1/events"])
        command_lines = [processes()[host][1] for host in served.hosts()]
    assert command_lines
    shown = "\n".join([*(answer.text for answer in answers), *command_lines, served.output.read_text()])
    assert [secret for secret in (PASSWORD, quote(PASSWORD, safe=""), wrong) if secret in shown] == []


def test_a_first_start_makes_a_token_for_the_owner_and_a_restart_keeps_it_and_the_cameras(tmp_path):
    data = tmp_path / "data"
    added = {"url": f"rtsp://127.0.0.1:{free_port()}/a", "username": "me", "password": "secret", "enabled": False}
    with serving(tmp_path, "sim://plaza", HEBBTRACK_TOKEN="") as served:
        token = run("token", "--data-dir", data).stdout.strip()
        reading = run("token", "--read-only", "--data-dir", data).stdout.strip()
        assert served.http.delete("/v1/cameras/x", headers={"Authorization": f"Bearer {reading}"}).status_code == 403
        served.http.headers["Authorization"] = f"Bearer {token}"
        for camera in ("kept", "removed"):
            served.http.post("/v1/cameras", json={"id": camera} | added).raise_for_status()
        served.http.delete("/v1/cameras/removed").raise_for_status()
        served.http.patch("/v1/cameras/plaza", json={"name": "Square"}).raise_for_status()
        assert {path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO) for path in (data, *data.iterdir())} == {0}

        second = run("serve", "--data-dir", data, "--port", 0)
        assert f"{data} is in use by another hebbtrack service (process {served.process.pid})" in second.stderr
    assert not any(secret in served.output.read_text() for secret in (token, reading))
    assert served.url.startswith("http://127.0.0.1:")

    with serving(tmp_path, "sim://plaza", HEBBTRACK_TOKEN="") as served:
        assert served.http.get("/v1/cameras", headers={"Authorization": f"Bearer {reading}"}).is_success
        served.http.headers["Authorization"] = f"Bearer {token}"
        cameras = [(camera["id"], camera["name"], camera["has_password"]) for camera in served.items("/v1/cameras")]
        assert cameras == [("kept", None, True), ("plaza", "Square", False)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["serve", "--port", "{busy}"], "is in use; choose another with --port"),
        (["serve", "--data-dir", __file__], "as the data folder"),
        (["serve", "gone.mp4"], "gone.mp4: no such file"),
        (["serve", "--config", "gone.yaml"], "cannot read the config file gone.yaml"),
        (["token"], "has no token"),
    ],
)
def test_a_start_that_cannot_work_gets_one_line(tmp_path, arguments, message):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        arguments = [argument.replace("{busy}", str(busy.getsockname()[1])) for argument in arguments]
        result = run(*arguments, HEBBTRACK_DATA_DIR=str(tmp_path))
    (line,) = result.stderr.splitlines()
    assert (result.returncode, message in line) == (1, True), line


def test_the_two_tokens_must_differ(tmp_path):
    result = run("serve", "--port", 0, "--data-dir", tmp_path, HEBBTRACK_TOKEN="a", HEBBTRACK_READ_ONLY_TOKEN="a")
    assert (result.returncode, "the read-only token are the same" in result.stderr) == (1, True)


def test_the_demo_gives_a_terminal_a_link_that_works_and_leaves_nothing_behind(tmp_path):
    screen, terminal = pty.openpty()
    env = environment(HEBBTRACK_DATA_DIR=str(tmp_path / "real"), TMPDIR=str(tmp_path))
    with (
        os.fdopen(screen) as output,
        subprocess.Popen([HEBBTRACK, "demo", "--port", "0"], stdout=terminal, env=env, cwd=tmp_path) as process,
    ):
        try:
            os.close(terminal)
            url, token = re.fullmatch(r"Open (\S+)#token=(\S+)\n", output.readline()).groups()
            answer = httpx.get(f"{url}v1/cameras", headers={"Authorization": f"Bearer {token}"}, trust_env=False)
        finally:
            process.send_signal(signal.SIGINT)
    assert [camera["url"] for camera in answer.json()["items"]] == ["sim://plaza"]
    assert (process.returncode, list(tmp_path.iterdir())) == (0, [])
