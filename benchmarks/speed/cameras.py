"""How many RTSP cameras one core can take, the whole service included, and how soon a client has their frames."""

import json
import math
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.speed import videos
from benchmarks.speed.run import Finding, Results, Run
from benchmarks.speed.sites import Site, one_core_site
from benchmarks.speed.videos import FPS
from benchmarks.table import Table
from hebbtrack.schemas import parse_time
from hebbtrack_workers.results import EventType
from tests.support.service import Stream

TARGET_CAMERAS, TARGET_DELAY_MS = 36, 20
LEAST_ANALYSED = 0.97
SETTLING_S, TRIAL_S = 6.0, 30.0
STATUS_AGE_S = 1.0  # a camera's counts can be this old
EVENTS_ALONE = "&".join(f"type={kind}" for kind in EventType)
STAMPING = Path(__file__).with_name("stamping")


class _Delay(NamedTuple):
    """Until the client has a frame."""

    from_decoded_ms: float
    from_packet_ms: float


class _Counts(NamedTuple):
    time_s: float
    cpu_s: float
    analysed: int
    dropped: int


class _Trial(NamedTuple):
    cameras: int
    analysed: float
    """As a share of the frames that were sent."""
    core: float
    delays: list[_Delay]

    def row(self, takes: str) -> tuple[str, ...]:
        frame_ms = 1000 * self.core / (self.cameras * FPS * self.analysed or math.nan)
        return str(self.cameras), takes, f"{self.analysed:.1%}", f"{self.core:.0%}", f"{frame_ms:.2f}"


def camera_results(run: Run) -> Results:
    with one_core_site(videos.busy(run), PYTHONPATH=str(STAMPING)) as site:
        half = _trial(site, TARGET_CAMERAS // 2, "", run.length)
        trials, most, too_many, last = [], 0, math.inf, half
        while too_many > most + 1:
            last = _trial(site, int(np.clip(_guess(last), most + 1, too_many - 1)), EVENTS_ALONE, run.length)
            trials.append(last)
            most, too_many = (last.cameras, too_many) if last.analysed >= LEAST_ANALYSED else (most, last.cameras)
    columns = ("Cameras", "The client takes", "Analysed", "Of the core", "ms a frame")
    rows = [half.row("frames and events"), *(trial.row("events") for trial in sorted(trials))]
    note = (
        f"Each camera loops {videos.busy_name(run)} over RTSP, out of step with the others. The service, its host and"
        f" its store share one core; MediaMTX, the publishers and the client are on the rest. Each row is"
        f" {TRIAL_S * run.length:g} s."
    )
    yield Table("Cameras on one core", columns, rows, note)
    measure = f"RTSP cameras on one core, {LEAST_ANALYSED:.0%} of frames analysed, a client taking events"
    yield Finding(measure, most, TARGET_CAMERAS, more_is_better=True)
    yield from _delay_results(half)


def _delay_results(trial: _Trial) -> Results:
    delays = trial.delays or [_Delay(math.nan, math.nan)]
    decoded, arrived = np.percentile(delays, [50, 99, 100], axis=0).T.tolist()
    rows = [("The decoded frame", *decoded), ("The packet's arrival", *arrived)]
    note = f"{len(trial.delays)} frames of {trial.cameras} cameras, in the first row above."
    yield Table("Delay to a WebSocket client", ("From", "Median, ms", "p99, ms", "Worst, ms"), rows, note)
    p99_ms = decoded[1] if trial.analysed >= LEAST_ANALYSED else math.inf  # a frame that is dropped never comes
    yield Finding(f"Decoded frame to WebSocket client with {trial.cameras} cameras, p99", p99_ms, TARGET_DELAY_MS, "ms")


def _guess(last: _Trial) -> int:
    """How many cameras would fill the core."""
    return int(last.cameras * last.analysed / last.core)


def _trial(site: Site, cameras: int, query: str, length: float) -> _Trial:
    site.set_cameras(cameras)
    with site.served.stream(query) as stream:
        _listen(stream, SETTLING_S)
        first = _counts(site)
        _listen(stream, STATUS_AGE_S)  # the client has read nothing while it asked
        delays = _listen(stream, TRIAL_S * length - STATUS_AGE_S)
        elapsed_s, cpu_s, analysed, dropped = np.subtract(_counts(site), first).tolist()
    # A camera that is offline, or is sent too little, drops nothing.
    sent = max(analysed + dropped, cameras * FPS * elapsed_s)
    return _Trial(cameras, analysed / sent, cpu_s / elapsed_s, delays)


def _counts(site: Site) -> _Counts:
    cameras = site.served.items("/v1/cameras")
    analysed, dropped = (sum(camera[name] for camera in cameras) for name in ("frames_processed", "frames_dropped"))
    cpu_s = sum(sum(process.cpu_times()[:2]) for process in site.processes())
    return _Counts(time.monotonic(), cpu_s, analysed, dropped)


def _listen(stream: Stream, seconds: float) -> list[_Delay]:
    """The delay of each frame that comes."""
    delays, until_s = [], time.monotonic() + seconds
    while (left_s := until_s - time.monotonic()) > 0:
        try:
            text = stream.socket.recv(left_s)
        except TimeoutError:
            break
        received, message = time.time(), json.loads(text)
        if message["type"] == "frame":
            decoded, arrived = message["pts"] / 1e6, parse_time(message["time"])
            delays.append(_Delay(1000 * (received - decoded), 1000 * (received - arrived)))
    return delays
