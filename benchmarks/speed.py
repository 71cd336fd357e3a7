"""CPU for each further frame, as a multiple of what decoding alone takes. Start-up is left out.

The CPU is that of all threads. Every way of tracking is timed next to a pass of decoding, so that a busy or a throttled
machine slows both alike.
"""

import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import av
import numpy as np

import hebbtrack
from benchmarks.footage import PETS, read_video
from benchmarks.rows import make_rows
from benchmarks.table import Table
from hebbtrack.recording.video import write_video
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import warm_up
from hebbtrack_workers.simulation.crowd import busy_plaza

SIMULATED_S = 40.0
_COMMAND = (sys.executable, "-c", "from hebbtrack.cli import main; main()", "track")
_SHORTEST_VIDEO = 2  # frames


def speed_tables(data: Path | None, repeats: int) -> Iterator[Table]:
    warm_up()
    if data is not None:
        yield speed_table(PETS, data / PETS / "video.mp4", repeats)
    with TemporaryDirectory() as folder:
        scene = busy_plaza(seconds=SIMULATED_S)
        yield speed_table("simulated plaza", _encode(Path(folder), scene.pictures(), scene.fps), repeats)


def speed_table(name: str, video: Path, repeats: int) -> Table:
    decodings_s: list[float] = []
    costs_s: dict[str, list[float]] = {way: [] for way in WAYS}
    ratios: dict[str, list[float]] = {way: [] for way in WAYS}
    for _ in range(repeats):
        for way, cpu_s in WAYS.items():
            decodings_s.append(_per_further_item_s(_decode(video)))
            costs_s[way].append(cpu_s(video))
            ratios[way].append(costs_s[way][-1] / decodings_s[-1])
    rows = [("PyAV decoding alone, one thread", f"{1000 * median(decodings_s):.2f}", "1", "")]
    for way in WAYS:
        spread = f"{min(ratios[way]):.2f} to {max(ratios[way]):.2f}"
        rows.append((way, f"{1000 * median(costs_s[way]):.2f}", f"{median(ratios[way]):.2f}", spread))
    note = f"{_describe(video)}. Runs of each: {repeats}; the figures are medians."
    return Table(f"CPU: {name}", ("Work", "ms a frame", "Times decoding", "Range"), rows, note)


def _per_further_item_s(items: Iterator[object]) -> float:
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
        opening = _encode(folder, islice(read_video(video), _SHORTEST_VIDEO), fps=1)
        start_up_s, whole_s = (_child_cpu_s(path, folder / "tracks.txt") for path in (opening, video))
    with av.open(str(video)) as container:
        return (whole_s - start_up_s) / (container.streams.video[0].frames - _SHORTEST_VIDEO)


def _child_cpu_s(video: Path, mot: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*_COMMAND, video, "--mot", mot], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _encode(folder: Path, pictures: Iterable[Picture], fps: float) -> Path:
    write_video(folder / "video.mp4", pictures, make_rows([]), fps)
    return folder / "video.mp4"


def _describe(video: Path) -> str:
    """The bits in a frame matter, as they set the cost of decoding."""
    with av.open(str(video)) as container:
        stream = container.streams.video[0]
        frame_kb = video.stat().st_size / stream.frames / 1000
        return f"{stream.codec.name}, {stream.width}x{stream.height}, {stream.frames} frames of {frame_kb:.0f} kB"


WAYS: Mapping[str, Callable[[Path], float]] = {
    "`hebbtrack.track`": _track_s,
    "`hebbtrack track --mot`": _command_s,
    "`Tracker.update` on RGB arrays, without decoding": _update_s,
}
