"""A service whose cameras lose their connections over and over."""

import math
import time
from statistics import mean

import psutil

from benchmarks.service.flatness import Sample, flatness_table, own_bytes, reference_s
from benchmarks.service.rig import all_online, busy_clip, cabled_camera, watching
from benchmarks.table import Table
from hebbtrack_workers.setup import DEFAULT_REMEMBER_S
from tests.support.service import Served

CAMERAS = 10
FPS = 10.0
CLIP_S = 4.0
ONLINE_S = 2.0
REFERENCES = 40
WARM_UP_S = 1.1 * DEFAULT_REMEMBER_S  # until then, the memory of those who left is still filling


def reconnect_table(reconnects: int, warm_up_s: float = WARM_UP_S) -> Table:
    """In each round, every camera's connection is cut, and it is left to track for a while once it is back."""
    rounds, samples = math.ceil(reconnects / CAMERAS), list[Sample]()
    with (
        cabled_camera(busy_clip(CLIP_S, FPS)) as (url, cable),
        watching([url] * CAMERAS) as served,
    ):
        service = psutil.Process(served.process.pid)
        hosts = service.children()
        cpu_s, frames = _cpu_s(hosts), _frames(served)
        with served.stream("type=camera.online") as stream:
            warm_at_s = time.monotonic() + warm_up_s
            while len(samples) < rounds:
                cable.cut()
                for _ in range(CAMERAS):
                    stream.until("camera.online")
                reference = mean(map(_reference_after_s, [ONLINE_S / REFERENCES] * REFERENCES))
                (cpu_before_s, cpu_s), (frames_before, frames) = (cpu_s, _cpu_s(hosts)), (frames, _frames(served))
                memory_mb = sum(own_bytes(process) for process in (service, *hosts)) / 1e6
                files = sum(process.num_fds() for process in (service, *hosts))
                frame_s = (cpu_s - cpu_before_s) / (frames - frames_before)
                if time.monotonic() > warm_at_s:
                    samples.append(Sample(memory_mb, files, frame_s, reference))
    note = (
        f"{CAMERAS} RTSP cameras, each cut off {rounds} times after {warm_up_s:.0f} s of the same. Memory and files are"
        " those of the service and its hosts. Frame time is all of the hosts' CPU, with decoding and reconnecting."
    )
    return flatness_table(f"{rounds * CAMERAS} reconnects", samples, note)


def _reference_after_s(pause_s: float) -> float:
    time.sleep(pause_s)
    return reference_s()


def _cpu_s(hosts: list[psutil.Process]) -> float:
    return sum(times.user + times.system for times in (host.cpu_times() for host in hosts))


def _frames(served: Served) -> int:
    return sum(camera["frames_processed"] for camera in all_online(served))
