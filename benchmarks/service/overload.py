"""What becomes of each camera's rate and lag when there are more cameras than the machine can take."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import av
import psutil

from benchmarks.service.rig import busy_clip, rtsp_server, watching
from benchmarks.table import Cell, Table
from tests.support.rtsp import replaying
from tests.support.video import write_video

FPS = 25
CLIP_S = 6.0
SETTLING_S = 10.0
POLL_S = 1.0


class Load(NamedTuple):
    cameras_a_core: int
    width_px: int


# Within its means; too much to analyse; the same with large pictures; too much even to decode.
LOADS = (Load(2, 640), Load(10, 640), Load(4, 1920), Load(20, 1920))


def overload_tables(seconds: float = 30.0, loads: Sequence[Load] = LOADS) -> Iterator[Table]:
    cores = psutil.cpu_count() or 1
    rows = [_row(load.cameras_a_core * cores, load.width_px, seconds) for load in loads]
    columns = ("Cameras", "Decoding needs, cores", "Least fps", "Median fps", "Most fps", "Worst lag, s", "Say so")
    note = (
        f"H.264 over RTSP at {FPS} fps with a key frame each second, for {seconds:g} s. The rates are those of single"
        f" cameras. The {cores} cores also run MediaMTX. Lag is from a packet's arrival to its frame's result."
    )
    yield Table("Overload", columns, rows, note)


def _row(count: int, width_px: int, seconds: float) -> Sequence[Cell]:
    with TemporaryDirectory() as folder, rtsp_server() as server:
        options = {"preset": "veryfast", "g": str(FPS), "bf": "0"}
        video = write_video(Path(folder) / "clip.mp4", busy_clip(CLIP_S, FPS, width_px), FPS, options=options)
        url, decoding_cores = server.url(), count * FPS * _decoding_s(video)
        with replaying(url, video), watching([url] * count) as served:
            time.sleep(SETTLING_S)
            began_s, polls = time.monotonic(), [served.items("/v1/cameras")]
            while time.monotonic() < began_s + seconds:
                time.sleep(POLL_S)
                polls.append(served.items("/v1/cameras"))
            elapsed_s = time.monotonic() - began_s
    frames = (
        last["frames_processed"] - first["frames_processed"] for first, last in zip(polls[0], polls[-1], strict=True)
    )
    rates = sorted(each / elapsed_s for each in frames)
    lag_s = max(camera["lag_s"] for poll in polls for camera in poll)
    flagged = sum(camera["overloaded"] for camera in polls[-1])
    name = f"{count} at {width_px}x{width_px * 9 // 16}"
    return name, decoding_cores, rates[0], rates[count // 2], rates[-1], f"{lag_s:.2f}", f"{flagged} of {count}"


def _decoding_s(video: Path) -> float:
    with av.open(video) as container:
        container.streams.video[0].codec_context.thread_count = 1
        began_s = time.thread_time()
        count = sum(1 for _ in container.decode(video=0))
        return (time.thread_time() - began_s) / count
