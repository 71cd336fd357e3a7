"""Cameras and hosts that crash, hang or are stopped, in real processes."""

import os
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.support import loopback
from tests.support.service import Served, eventually, processes, serving
from tests.support.video import colour_card

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's CPU affinity and parent-death signal")

FAULTS = Path(__file__).parents[1] / "support" / "faults"
PLAZA_FPS = 15


@contextmanager
def sharing_a_host(folder: Path, *cameras: str) -> Iterator[Served]:
    """The faults begin when `folder / "fault"` is made."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # the service inherits it, and so keeps to one host
    try:
        with (
            loopback.serving(loopback.mjpeg_camera(colour_card(1), 10)) as host,
            serving(folder, PYTHONPATH=str(FAULTS), FAULT_FILE=str(folder / "fault")) as served,
        ):
            for pid in (0, served.process.pid, *served.hosts()):
                os.sched_setaffinity(pid, cores)
            for camera in cameras:
                served.http.post("/v1/cameras", json={"id": camera, "url": f"http://{host}/{camera}"})
            for camera in cameras:
                served.camera_when(camera, "online")
            yield served
    finally:
        os.sched_setaffinity(0, cores)


def interruptions(served: Served) -> Counter[str]:
    offline = served.items("/v1/events", type="camera.offline")
    return Counter(event["camera"] for event in offline if event.get("reason") == "interrupted")


def deaths(served: Served) -> int:
    return served.output.read_text().count("died with status")


def test_a_camera_that_crashes_its_decoder_takes_the_others_down_once_and_they_share_a_host_again(tmp_path):
    with sharing_a_host(tmp_path, "hall", "segfault", "yard") as served:
        (tmp_path / "fault").touch()
        eventually(lambda: deaths(served) >= 3)
        (tmp_path / "fault").unlink()
        eventually(lambda: {camera["state"] for camera in served.items("/v1/cameras")} == {"online"})
        eventually(lambda: len(served.hosts()) == 2)
        assert interruptions(served) == {"hall": 1, "segfault": 1, "yard": 1}
        assert f"died with status {-signal.SIGSEGV}" in served.output.read_text()
        assert "camera segfault runs apart" in served.output.read_text()


def test_a_camera_that_hangs_is_named_and_put_apart_while_the_others_go_on(tmp_path):
    with sharing_a_host(tmp_path, "hall", "spin", "yard") as served, served.stream() as stream:
        (tmp_path / "fault").touch()
        hung = stream.until("camera.offline", lambda event: event["camera"] == "spin")
        assert "hung" in hung["error"]
        cameras = [message["camera"] for message in stream.seen if message["type"] == "frame"]
        assert set(cameras[-6:]) == {"hall", "yard"}
        for camera in ("hall", "yard"):
            served.camera_when(camera, "online")
        assert len(served.hosts()) == 2
        assert interruptions(served) == {"hall": 1, "spin": 1, "yard": 1}
        (tmp_path / "fault").unlink()


def test_a_stopped_host_is_replaced_with_little_of_its_paths_lost_and_dies_with_the_service(tmp_path):
    with serving(tmp_path, "sim://plaza") as served, served.stream() as stream:
        first = stream.until("frame", lambda frame: frame["tracks"])
        stream.until("frame", lambda frame: frame["number"] > first["number"] + 2.5 * PLAZA_FPS and frame["tracks"])
        (host,) = served.hosts()
        os.kill(host, signal.SIGSTOP)
        assert stream.until("camera.offline")["reason"] == "interrupted"
        assert host not in processes()

        last = [message for message in stream.seen if message["type"] == "frame"][-1]
        stored = [served.items(f"/v1/tracks/{track['id']}/path")[-1]["frame"] for track in last["tracks"]]
        assert last["number"] - min(stored) <= 2 * PLAZA_FPS

        stream.until("camera.online")
        successor = psutil.Process(*served.hosts())
        try:
            successor.suspend()
            served.process.kill()
            eventually(lambda: successor.pid not in processes())
        finally:
            with suppress(psutil.NoSuchProcess):
                successor.kill()


def test_a_host_that_is_still_starting_dies_with_the_service(tmp_path):
    with serving(tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "empty")) as served:
        (host,) = eventually(served.hosts)
        assert served.http.get("/readyz").status_code == 503
        served.process.kill()
        eventually(lambda: host not in processes())
