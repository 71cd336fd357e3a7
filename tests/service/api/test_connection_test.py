"""`POST /v1/probe`."""

import asyncio
import json
import socket
from base64 import b64decode
from contextlib import contextmanager

import pytest

from hebbtrack import probes
from hebbtrack_workers.sources.address import parse_address
from tests.support import loopback
from tests.support.ports import free_port
from tests.support.service import TOKEN, eventually, processes, serving
from tests.support.video import colour_card


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("probing")) as served:
        yield served


def probe(served, **body):
    return served.http.post("/v1/probe", json=body)


def probers(served):
    return [line for parent, line in processes().values() if parent == served.process.pid and ".probing" in line]


@contextmanager
def asking(served, url):
    """A client that hangs up when the block ends."""
    body = json.dumps({"url": url})
    head = f"POST /v1/probe HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {TOKEN}\r\nContent-Type: application/json\r\n"
    with socket.create_connection(("127.0.0.1", served.http.base_url.port)) as client:
        client.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        yield


def test_a_stored_password_is_used_for_its_own_server_alone(served):
    camera = loopback.mjpeg_camera(colour_card(10), 20, login="me:canary")
    with loopback.serving(camera) as place, loopback.serving(camera) as elsewhere:
        door = {"id": "door", "url": f"http://me:canary@{place}/", "enabled": False}
        served.http.post("/v1/cameras", json=door).raise_for_status()
        found = probe(served, camera="door", url=f"http://{place}/other").json()
        moved = probe(served, camera="door", url=f"http://{elsewhere}/").json()
    assert (found["ok"], found["codec"], found["width"], found["height"]) == (True, "mjpeg", 96, 64)
    assert found["fps"] > 0
    assert b64decode(found["jpeg"]).startswith(b"\xff\xd8")
    assert (moved["ok"], moved["error"]) == (False, f"http://{elsewhere}/: the camera needs a user name and password")
    assert served.get("/v1/cameras/door")["url"] == f"http://{place}/"


def test_a_failure_names_its_cause_and_no_password(served):
    answer = probe(served, url=f"rtsp://me:canary@127.0.0.1:{free_port()}/?pwd=canary")
    assert "the connection was refused" in answer.raise_for_status().json()["error"]
    assert "canary" not in answer.text + served.output.read_text()


def test_only_a_network_camera_may_be_named(served, tmp_path):
    for url in None, "sim://plaza", str(tmp_path), f"file://{tmp_path}":
        assert "url must start with rtsp://" in probe(served, url=url).json()["detail"]
    assert probe(served, camera="nobody").status_code == 404


def test_tests_are_few_and_end_with_their_client_or_the_service(tmp_path):
    with loopback.serving(loopback.stay_silent) as place, serving(tmp_path) as served:
        url = f"rtsp://me:canary@{place}/"
        with asking(served, url), asking(served, url):
            eventually(lambda: len(probers(served)) == probes.PROBES_AT_ONCE)
            assert "canary" not in " ".join(probers(served))
            assert probe(served, url=url).status_code == 429
        eventually(lambda: not probers(served))
        with asking(served, url):
            eventually(lambda: probers(served))
            assert served.stop() == 0


def test_a_test_is_cut_off_at_its_deadline():
    with loopback.serving(loopback.stay_silent) as place:
        result = asyncio.run(probes.probe(parse_address(f"rtsp://{place}/"), deadline_s=1))
    assert result.error == f"rtsp://{place}/: the test did not finish within 1 s"
