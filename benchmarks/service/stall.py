"""How soon a stalled camera is reported, and how soon it is tracked again once it is back."""

import random
import time
from collections.abc import Iterator, Sequence

from benchmarks.service.rig import busy_clip, cabled_camera, watching
from benchmarks.table import Cell, Table
from tests.support.loopback import Cable
from tests.support.service import Stream

# `publish` sends a key frame every ten frames, so these come every 2 s, as from most cameras.
FPS = 5.0
CLIP_S = 30.0
OUTAGES_S = (5.0, 12.0, 90.0)
# Outages are lengthened at random by up to this, so that returns fall anywhere between key frames and between calls.
JITTER_S = 2.0
TARGET_S = 5.0


def stall_tables(repeats: int = 3, outages_s: Sequence[float] = OUTAGES_S) -> Iterator[Table]:
    chance, rows = random.Random(0), list[Sequence[Cell]]()
    with (
        cabled_camera(busy_clip(CLIP_S, FPS)) as (url, cable),
        watching([url]) as served,
        served.stream() as stream,
    ):
        stream.until("track.started")
        for outage_s in outages_s:
            runs = [_outage(cable, stream, outage_s + chance.uniform(0, JITTER_S)) for _ in range(repeats)]
            reported_s, analysed_s, tracked_s = map(max, zip(*runs, strict=True))
            verdict = "yes" if max(reported_s, tracked_s) <= TARGET_S else "NO"
            rows.append((f"{outage_s:g} to {outage_s + JITTER_S:g} s", reported_s, analysed_s, tracked_s, verdict))
    columns = ("Outage", "Reported, s", "First frame, s", "First track, s", f"Within {TARGET_S:g} s")
    note = (
        f"The worst of {repeats} outages each, as a WebSocket client sees them. A proxy loses all data and keeps the"
        f" connections open. The camera is RTSP at {FPS:g} fps, with a key frame every 2 s and people always in view."
    )
    yield Table("A stalled camera", columns, rows, note)


def _outage(cable: Cable, stream: Stream, outage_s: float) -> tuple[float, float, float]:
    """From the stall to `camera.offline`; from the return to `camera.online`, and to `track.started`."""
    stalled_s = time.monotonic()
    cable.flowing.clear()
    reported_s = _seen_s(stream, "camera.offline") - stalled_s
    time.sleep(max(outage_s - reported_s, 0))
    back_s = time.monotonic()
    cable.flowing.set()
    return reported_s, _seen_s(stream, "camera.online") - back_s, _seen_s(stream, "track.started") - back_s


def _seen_s(stream: Stream, kind: str) -> float:
    stream.until(kind)
    return time.monotonic()
