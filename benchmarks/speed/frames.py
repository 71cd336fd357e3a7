"""CPU for each further frame, as a multiple of what decoding alone takes. Start-up is left out.

The CPU is that of all threads. Every way of tracking is timed next to a pass of decoding, so that a busy or a throttled
machine slows both alike.
"""

import resource
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av
import numpy as np

import hebbtrack
from benchmarks.footage import read_video
from benchmarks.speed import videos
from benchmarks.speed.chart import draw_chart
from benchmarks.speed.peers import peer_ways
from benchmarks.speed.run import Finding, Results, Run
from benchmarks.table import Table
from hebbtrack.tracking import MAX_READ_AHEAD
from tests.support.service import HEBBTRACK
from tests.support.video import write_video

TRACK = "`hebbtrack.track`"
TARGETS = {videos.STANDARD: 1.35, videos.FULL_HD: 1.2, videos.ULTRA_HD: 1.2}
_SHORTEST_VIDEO = 2  # frames
_UNTIMED = MAX_READ_AHEAD - 1  # by then, tracking has used up what it read ahead at the start

Ways = Mapping[str, Callable[[Path], float]]
"""By name, what gives the CPU seconds of each further frame of a video."""


def frame_results(run: Run) -> Results:
    peers = peer_ways(run.cache) if run.peers else {}
    ours, theirs = {}, {}
    for size, target in TARGETS.items():
        pixels = f"{size.width}x{size.height}"
        if size is videos.STANDARD:
            table, ratios = _measure(videos.busy_name(run), videos.busy(run), {**WAYS, **peers}, run.repeats)
            theirs = {f"{peer}, {pixels}": ratios[peer] for peer in peers}
        else:
            name = f"{videos.busy_name(run)}, enlarged to {pixels}"
            table, ratios = _measure(name, videos.enlarged(run, size), {TRACK: _track_s}, run.repeats)
        ours[f"hebbtrack, {pixels}"] = ratios[TRACK]
        yield table
        yield Finding(f"CPU for each further frame against decoding alone, {pixels}", ratios[TRACK], target)
    if run.chart:
        draw_chart(run.chart, f"Tracking {videos.busy_name(run)}", dict(reversed(ours.items())), theirs)


def _measure(name: str, video: Path, ways: Ways, repeats: int) -> tuple[Table, dict[str, float]]:
    """Also returns each way's multiple of decoding."""
    decodings_s: list[float] = []
    costs_s: dict[str, list[float]] = {way: [] for way in ways}
    ratios: dict[str, list[float]] = {way: [] for way in ways}
    for _ in range(repeats):
        for way, cpu_s in ways.items():
            decodings_s.append(_per_further_item_s(_decode(video)))
            costs_s[way].append(cpu_s(video))
            ratios[way].append(costs_s[way][-1] / decodings_s[-1])
    rows = [("PyAV decoding alone, one thread", f"{1000 * median(decodings_s):.2f}", "1", "")]
    for way in ways:
        spread = f"{min(ratios[way]):.2f} to {max(ratios[way]):.2f}"
        rows.append((way, f"{1000 * median(costs_s[way]):.2f}", f"{median(ratios[way]):.2f}", spread))
    note = f"{videos.describe(video)}. Runs of each: {repeats}; the figures are medians."
    table = Table(f"CPU: {name}", ("Work", "ms a frame", "Times decoding", "Range"), rows, note)
    return table, {way: median(ratios[way]) for way in ways}


def _per_further_item_s(items: Iterator[object]) -> float:
    for _ in range(_UNTIMED):
        next(items)
    began_s = time.process_time()
    count = sum(1 for _ in items)
    return (time.process_time() - began_s) / count


def _decode(video: Path) -> Iterator[av.VideoFrame]:
    with av.open(str(video)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        yield from container.decode(video=0)


def _track_s(video: Path) -> float:
    return _per_further_item_s(hebbtrack.track(video))


def _update_s(video: Path) -> float:
    tracker, costs_s = hebbtrack.Tracker(), []
    for frame in _decode(video):
        rgb = np.asarray(frame.to_ndarray(format="rgb24"), np.uint8)
        began_s = time.process_time()
        tracker.update(rgb, frame.time)
        costs_s.append(time.process_time() - began_s)
    return sum(costs_s[1:]) / (len(costs_s) - 1)


def _command_s(video: Path) -> float:
    """Its start-up is what it takes for the video's first frames alone."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        opening = write_video(folder / "opening.mp4", islice(read_video(video), _SHORTEST_VIDEO))
        start_up_s, whole_s = (_child_cpu_s(path, folder / "tracks.txt") for path in (opening, video))
    with av.open(str(video)) as container:
        return (whole_s - start_up_s) / (container.streams.video[0].frames - _SHORTEST_VIDEO)


def _child_cpu_s(video: Path, mot: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([HEBBTRACK, "track", video, "--mot", mot], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


WAYS: Ways = {
    TRACK: _track_s,
    "`hebbtrack track --mot`": _command_s,
    "`Tracker.update` on RGB arrays, without decoding": _update_s,
}
