"""How long starting takes, on the clock, once the kernels are compiled and the files are in the system's cache."""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.service.rig import rtsp_server
from benchmarks.speed import videos
from benchmarks.speed.run import Finding, Results, Run
from benchmarks.table import Table
from tests.support.rtsp import replaying
from tests.support.service import HEBBTRACK, serving

TARGET_HELP_S, TARGET_FIRST_FRAME_S = 0.3, 3.0
FIRST_FRAME = "import hebbtrack, sys, time; next(hebbtrack.track(sys.argv[1])); print(time.time())"


def start_results(run: Run) -> Results:
    video = videos.busy(run)
    with rtsp_server() as server, replaying(url := server.url(), video):
        ways: dict[str, tuple[Callable[[], float], float]] = {
            "`hebbtrack --help`": (_help_s, TARGET_HELP_S),
            "First frame of `hebbtrack.track`": (partial(_tracking_s, video), TARGET_FIRST_FRAME_S),
            "First frame of `hebbtrack serve`: a file": (partial(_serving_s, video), TARGET_FIRST_FRAME_S),
            "First frame of `hebbtrack serve`: RTSP": (partial(_serving_s, url), TARGET_FIRST_FRAME_S),
        }
        times_s = {name: [way() for _ in range(1 + run.repeats)][1:] for name, (way, _) in ways.items()}
    rows = [(name, f"{median(each):.2f}", f"{min(each):.2f} to {max(each):.2f}") for name, each in times_s.items()]
    note = (
        f"From the start of the process; for `serve`, with a new data folder and to a WebSocket client. The RTSP camera"
        f" has a key frame every {videos.KEY_FRAME_S} s, and nothing can be decoded before one. Runs of each:"
        f" {run.repeats}, after one that warms the caches."
    )
    yield Table("Starting", ("What", "Median, s", "Range"), rows, note)
    yield from (Finding(name, median(times_s[name]), target_s, "s") for name, (_, target_s) in ways.items())


def _help_s() -> float:
    began_s = time.monotonic()
    subprocess.check_output([HEBBTRACK, "--help"])
    return time.monotonic() - began_s


def _tracking_s(video: Path) -> float:
    began = time.time()
    return float(subprocess.check_output([sys.executable, "-c", FIRST_FRAME, video])) - began


def _serving_s(source: str | Path) -> float:
    with TemporaryDirectory() as folder:
        began_s = time.monotonic()
        with serving(Path(folder), source) as served, served.stream() as stream:
            stream.until("frame")
            return time.monotonic() - began_s
