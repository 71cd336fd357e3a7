"""A service that is kept to one core, with RTSP cameras that are served from the others."""

import os
import random
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.service.rig import all_online, rtsp_server
from benchmarks.speed.videos import FPS
from hebbtrack_workers.errors import SettingError
from tests.support.rtsp import MediaMtx, replaying
from tests.support.service import HEBBTRACK, Served, serving

# Multiples of this spread evenly over a circle, however many there are.
GOLDEN_RATIO = (5**0.5 - 1) / 2


class Site:
    def __init__(self, served: Served, server: MediaMtx, video: Path, stack: ExitStack) -> None:
        self.served = served
        self.cameras = 0
        self._server, self._video, self._stack = server, video, stack
        self._urls: list[str] = []
        self._chance = random.Random(0)

    def set_cameras(self, count: int) -> None:
        """Returns when that many are online. Each plays from a place of its own, out of step with the others."""
        for index in range(len(self._urls), count):
            self._urls.append(self._server.url())
            time.sleep(self._chance.random() / FPS)
            self._stack.enter_context(replaying(self._urls[-1], self._video, start=index * GOLDEN_RATIO % 1))
        for index in range(self.cameras, count):
            camera = {"id": f"camera-{index}", "url": self._urls[index]}
            self.served.http.post("/v1/cameras", json=camera).raise_for_status()
        for index in range(count, self.cameras):
            self.served.http.delete(f"/v1/cameras/camera-{index}").raise_for_status()
        self.cameras = count
        all_online(self.served)

    def processes(self) -> list[psutil.Process]:
        service = psutil.Process(self.served.process.pid)
        return [service, *service.children()]


@contextmanager
def one_core_site(video: Path, **variables: str) -> Iterator[Site]:
    """`variables` are for the service's environment."""
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    if len(cores) < 2:
        raise SettingError("this part needs Linux and two cores, one of them for the cameras")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        with _pinned({cores[-1]}):
            served = stack.enter_context(serving(folder, program=(HEBBTRACK,), **variables))
        stack.enter_context(_pinned(cores[:-1]))
        yield Site(served, stack.enter_context(rtsp_server()), video, stack)


@contextmanager
def _pinned(cores: Collection[int]) -> Iterator[None]:
    """This thread, and the threads and processes that it starts."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)
