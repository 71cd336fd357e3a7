"""A service whose cameras lose their connections over and over."""

import math
import time
from statistics import mean

import psutil

from benchmarks.service.flatness import Sample, flatness_table, reference_s
from benchmarks.service.rig import all_online, busy_clip, cabled_camera, watching
from benchmarks.table import Table
from tests.support.service import Served

CAMERAS = 10
FPS = 10.0
CLIP_S = 4.0
ONLINE_S = 2.0
REFERENCES = 40
WARM_UP_ROUNDS = 20
# Those who left are remembered for ten minutes by default, so that memory would still be filling when the run ends.
REMEMBER_S = 30.0


def reconnect_table(reconnects: int, warm_up_rounds: int = WARM_UP_ROUNDS) -> Table:
    """In each round, every camera's connection is cut, and it is left to track for a while once it is back."""
    rounds, samples = math.ceil(reconnects / CAMERAS), []
    with (
        cabled_camera(busy_clip(CLIP_S, FPS)) as (url, cable),
        watching([url] * CAMERAS, remember_s=REMEMBER_S) as served,
    ):
        service = psutil.Process(served.process.pid)
        hosts = service.children()
        cpu_s, frames = _cpu_s(hosts), _frames(served)
        with served.stream("type=camera.online") as stream:
            for _ in range(warm_up_rounds + rounds):
                cable.cut()
                for _ in range(CAMERAS):
                    stream.until("camera.online")
                reference = mean(map(_reference_after_s, [ONLINE_S / REFERENCES] * REFERENCES))
                (cpu_before_s, cpu_s), (frames_before, frames) = (cpu_s, _cpu_s(hosts)), (frames, _frames(served))
                memory_mb = sum(process.memory_info().rss for process in (service, *hosts)) / 1e6
                files = sum(process.num_fds() for process in (service, *hosts))
                samples.append(Sample(memory_mb, files, (cpu_s - cpu_before_s) / (frames - frames_before), reference))
    note = (
        f"{CAMERAS} RTSP cameras, each cut off {rounds} times after {warm_up_rounds} for warm-up. Memory and files are"
        " those of the service and its hosts. Frame time is all of the hosts' CPU, with decoding and reconnecting."
        f" `remember_s` is {REMEMBER_S:g}."
    )
    return flatness_table(f"{rounds * CAMERAS} reconnects", samples[warm_up_rounds:], note)


def _reference_after_s(pause_s: float) -> float:
    time.sleep(pause_s)
    return reference_s()


def _cpu_s(hosts: list[psutil.Process]) -> float:
    return sum(times.user + times.system for times in (host.cpu_times() for host in hosts))


def _frames(served: Served) -> int:
    return sum(camera["frames_processed"] for camera in all_online(served))
