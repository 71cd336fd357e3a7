"""A day of busy video through a real camera loop as fast as it goes, and hundreds of real reconnects."""

import multiprocessing
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import takewhile
from statistics import mean

import psutil

from benchmarks.service.flatness import Sample, flatness_table, own_bytes, reference_s
from benchmarks.service.reconnects import reconnect_table
from benchmarks.table import Table
from hebbtrack_workers.hosting import camera, wire
from hebbtrack_workers.hosting.messages import Delivery, RunCamera
from hebbtrack_workers.hosting.outbox import Outbox
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import use_one_thread, warm_up
from hebbtrack_workers.results import Event, EventType
from hebbtrack_workers.setup import Setup
from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.crowd import Crowd
from hebbtrack_workers.simulation.scene import Scene
from hebbtrack_workers.sources.address import parse_address

FPS = 5.0
LAP_S = 120.0
# Several times as long as departed people are remembered. A short run warms up for half of its length.
WARM_UP_LAPS = 30
REFERENCE_EVERY = 20  # frames


def soak_tables(hours: float = 24.0, reconnects: int = 500) -> Iterator[Table]:
    """Either part is left out if it is given as 0."""
    if hours:
        # In a fresh process, as memory that earlier work has freed would hide a leak.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            table = pool.submit(_video_table, max(round(3600 * hours / LAP_S), 2)).result()
        yield table
    if reconnects:
        yield reconnect_table(reconnects)


class _Laps:
    """Stands in for a camera's feed: one clip over and over, on a timeline that goes on. It samples each lap."""

    dropped = 0
    is_reading = False

    def __init__(self, clip: list[Picture], laps: int) -> None:
        self.samples: list[Sample] = []
        self.over = threading.Event()
        self._pictures = self._play(clip, laps)

    def wait(self, timeout_s: float) -> None:
        if self.over.is_set():
            time.sleep(timeout_s)

    def next(self, timeout_s: float) -> Picture | None:
        picture = next(self._pictures, None)
        if picture is None:
            self.over.set()
        return picture

    def close(self) -> None:
        self.over.set()

    def _play(self, clip: list[Picture], laps: int) -> Iterator[Picture]:
        process, start_time = psutil.Process(), time.time()
        clip_bytes = sum(picture.y.nbytes + picture.u.nbytes + picture.v.nbytes for picture in clip)
        for lap in range(laps):
            began_s, references_s = time.process_time(), []
            for index, picture in enumerate(clip, lap * len(clip)):
                if index % REFERENCE_EVERY == 0:
                    references_s.append(reference_s())
                yield replace(picture, number=index + 1, offset_s=index / FPS, time=start_time + index / FPS)
            frame_s = (time.process_time() - began_s - sum(references_s)) / len(clip)
            memory_mb = (own_bytes(process) - clip_bytes) / 1e6
            self.samples.append(Sample(memory_mb, process.num_fds(), frame_s, mean(references_s)))


def _video_table(laps: int) -> Table:
    use_one_thread()
    warm_up()
    feed, outbox, events, now = _Laps(_clip(), laps), Outbox(epoch=1), Counter[EventType](), threading.Event()
    threading.Thread(target=_store, args=(outbox, events), daemon=True).start()
    now.set()
    settings = RunCamera("plaza", parse_address("sim://plaza"), Setup())
    running = camera.Camera(settings, camera.Commons(outbox, open_feed=lambda *_: feed), now)
    feed.over.wait()
    faults = events[EventType.CAMERA_OFFLINE]
    running.stop()
    running.finished.wait()
    warm_up_laps = min(WARM_UP_LAPS, laps // 2)
    note = (
        f"A {LAP_S:g} s clip of the simulated plaza at 640x360 and {FPS:g} fps, looped: {round(laps * LAP_S * FPS):,}"
        f" frames, {events[EventType.TRACK_STARTED]:,} tracks, {faults} faults. The first {warm_up_laps * LAP_S / 60:g}"
        " minutes are warm-up. The clip is decoded beforehand, and its memory is not counted."
    )
    return flatness_table(f"{laps * LAP_S / 3600:.3g} hours of video", feed.samples[warm_up_laps:], note)


def _clip() -> list[Picture]:
    """Everyone has left by its end, so it loops without a jump."""
    arriving = takewhile(lambda walker: walker.start_s < LAP_S, Crowd(seed=0))
    walkers = [walker for walker in arriving if walker.end_s < LAP_S]
    return list(Scene(walkers, LAP_S, FPS, Camera(640, 360)).pictures())


def _store(outbox: Outbox, events: Counter[EventType]) -> None:
    """Does a host's part of sending, and answers as a healthy store would."""
    while True:
        for report in outbox.take():
            wire.encode(report)
            if isinstance(report, Delivery):
                events.update(record.type for record in report.records if isinstance(record, Event))
                outbox.acknowledge(report.last_n)
