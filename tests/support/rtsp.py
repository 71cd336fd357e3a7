"""A real RTSP server on loopback, and cameras that publish to it."""

import base64
import hashlib
import subprocess
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import av
import yaml

from hebbtrack_workers.picture import Picture
from hebbtrack_workers.sources.address import parse_address
from hebbtrack_workers.sources.opening import open_source
from hebbtrack_workers.sources.publishing import publish
from tests.support.ports import STARTUP_S, free_port, wait_for_port

USERNAME = "viewer"
PASSWORD = "c@n#a/r%y?+ 7"
"""It has every character that breaks URLs but the colon, which MediaMTX refuses."""


@dataclass(frozen=True)
class MediaMtx:
    port: int

    def url(self, path: str | None = None, *, protected: bool = False) -> str:
        """By default a path not used before. Reading a protected one takes `USERNAME` and `PASSWORD`."""
        return f"rtsp://127.0.0.1:{self.port}/{'protected' if protected else 'open'}/{path or uuid.uuid4().hex[:8]}"


@contextmanager
def run_mediamtx(program: str, folder: Path) -> Iterator[MediaMtx]:
    port = free_port()
    # MediaMTX takes such a password only as a hash.
    hashed = "sha256:" + base64.b64encode(hashlib.sha256(PASSWORD.encode()).digest()).decode()
    config = {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        **dict.fromkeys(["rtmp", "hls", "webrtc", "srt"], False),
        "authInternalUsers": [
            {"user": "any", "permissions": [{"action": "publish"}, {"action": "read", "path": "~^open/"}]},
            {"user": USERNAME, "pass": hashed, "permissions": [{"action": "read"}]},
        ],
        "paths": {"all_others": {}},
    }
    (folder / "mediamtx.yml").write_text(yaml.safe_dump(config))
    with (
        (folder / "mediamtx.log").open("w") as log,
        subprocess.Popen([program, "mediamtx.yml"], cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            wait_for_port(port)
            yield MediaMtx(port)
        finally:
            process.kill()


@contextmanager
def publishing(url: str, video: Path | str | Iterable[Picture], *, loop: bool = False) -> Iterator[None]:
    """Play a file, a `sim://` address or pictures to `url` in real time. The stream is up when the block starts.

    It ends with the video, or with the block. To `loop` pictures, give a list.
    """
    started, stopped = threading.Event(), threading.Event()

    def pictures() -> Iterator[Picture]:
        for picture in _repeated(video) if loop else _pictures(video):
            if stopped.is_set():
                return
            yield picture
            started.set()

    with _on_air(lambda: publish(pictures(), parse_address(url)), started, stopped):
        yield


@contextmanager
def replaying(url: str, video: Path, start: float = 0.0) -> Iterator[None]:
    """Loop a file with no B-frames to `url` in real time. Nothing is decoded or encoded, so any size is cheap.

    The first lap begins at the last key frame before `start`, which is a share of the file's length.
    """
    started, stopped = threading.Event(), threading.Event()

    def replay() -> None:
        with av.open(video) as source, av.open(url, "w", format="rtsp", options={"rtsp_transport": "tcp"}) as output:
            played = source.streams.video[0]
            sent, began_s = output.add_stream_from_template(played), None
            for lap in count():
                source.seek(0 if lap else round(start * (played.duration or 0)), stream=played)
                for packet in source.demux(played):
                    if packet.pts is not None:
                        packet.pts = packet.dts = ticks = packet.pts + lap * (played.duration or 0)
                        offset_s = float(ticks * packet.time_base)
                        began_s = began_s or time.monotonic() - offset_s
                        if stopped.wait(began_s + offset_s - time.monotonic()):
                            return
                        packet.stream = sent
                        output.mux(packet)
                        started.set()

    with _on_air(replay, started, stopped):
        yield


@contextmanager
def _on_air(send: Callable[[], None], started: threading.Event, stopped: threading.Event) -> Iterator[None]:
    with ThreadPoolExecutor(1) as pool:
        publisher = pool.submit(send)
        publisher.add_done_callback(lambda _: started.set())
        try:
            assert started.wait(STARTUP_S)
            if publisher.done():
                publisher.result()
            yield
        finally:
            stopped.set()
        publisher.result()


def _pictures(video: Path | str | Iterable[Picture]) -> Iterator[Picture]:
    if isinstance(video, Path | str):
        with open_source(parse_address(str(video))) as source:
            yield from source
    else:
        yield from video


def _repeated(video: Path | str | Iterable[Picture]) -> Iterator[Picture]:
    start_s = 0.0
    while True:
        for picture in _pictures(video):
            yield replace(picture, offset_s=start_s + picture.offset_s)
        start_s += picture.offset_s * picture.number / (picture.number - 1)
