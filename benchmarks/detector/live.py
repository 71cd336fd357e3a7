"""What a live model costs the cameras, and how it keeps to its budget."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.footage import PETS, read_video
from benchmarks.service.rig import all_online, rtsp_server
from benchmarks.table import Cell, Table
from tests.support.rtsp import replaying
from tests.support.service import Served, serving
from tests.support.video import write_video

FPS = 25
CAMERAS_A_CORE = 2
SIZE_PX = 640
POLL_S = 1.0


def live_table(data: Path, model: Path, seconds: float) -> Table:
    cores = psutil.cpu_count() or 1
    detector = {"HEBBTRACK_DETECTOR_MODEL": str(model), "HEBBTRACK_DETECTOR_SIZE_PX": str(SIZE_PX)}
    greedy = {f"HEBBTRACK_DETECTOR_{key}": str(cores) for key in ("THREADS", "CPU_SHARE")}
    ways = {"none": {}, "DETR, 0.5 of a core": detector, f"DETR, all {cores} cores": detector | greedy}
    with TemporaryDirectory() as folder, rtsp_server() as server:
        options = {"preset": "veryfast", "g": str(FPS), "bf": "0"}
        video = write_video(Path(folder) / "clip.mp4", read_video(data / PETS / "video.mp4"), FPS, options=options)
        with replaying(url := server.url(), video):
            rows = [(name, *_row([url] * cores * CAMERAS_A_CORE, way, seconds)) for name, way in ways.items()]
    columns = ("Detector", "Frames", "Dropped", "Worst lag, s", "Looks a second", "Lateness, s", "Detector's cores")
    note = (
        f"{cores * CAMERAS_A_CORE} cameras play {PETS} as H.264 over RTSP at {FPS} fps, for {seconds:g} s from when all"
        f" are online. DETR sees {SIZE_PX} pixels across. The {cores} cores also run MediaMTX. Looks are for all"
        " cameras together, lateness is their mean, and the CPU time is the operating system's count."
    )
    return Table("Live cameras with and without a detector", columns, rows, note)


def _row(urls: Sequence[str], variables: Mapping[str, str], seconds: float) -> Sequence[Cell]:
    with TemporaryDirectory() as folder, serving(Path(folder), **variables) as served:
        for number, url in enumerate(urls):
            served.http.post("/v1/cameras", json={"id": str(number), "url": url}).raise_for_status()
        all_online(served)
        began_s, spent_s, polls = time.monotonic(), _detector_cpu_s(served), [served.metrics()]
        while time.monotonic() < began_s + seconds:
            time.sleep(POLL_S)
            polls.append(served.metrics())
        elapsed_s, spent_s = time.monotonic() - began_s, _detector_cpu_s(served) - spent_s

    def rise(name: str) -> float:
        return sum(
            value - polls[0].get(key, 0) for key, value in polls[-1].items() if key.startswith(f"hebbtrack_{name}")
        )

    lag_s = max(value for poll in polls for key, value in poll.items() if "camera_lag_seconds" in key)
    frames = round(rise("camera_frames_total")), round(rise("camera_dropped_frames_total")), f"{lag_s:.2f}"
    if not (looks := rise("detector_looks_total")):
        return *frames, 0, "", ""
    lateness_s = rise("detector_lateness_seconds_sum") / looks
    return *frames, f"{looks / elapsed_s:.2f}", f"{lateness_s:.2f}", f"{spent_s / elapsed_s:.2f}"


def _detector_cpu_s(served: Served) -> float:
    children = psutil.Process(served.process.pid).children()
    return sum(sum(child.cpu_times()[:2]) for child in children if "hebbtrack_workers.detection" in child.cmdline())
