"""A real service whose cameras are RTSP streams from MediaMTX."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.crowd import busy_plaza
from tests.support import loopback
from tests.support.rtsp import MediaMtx, publishing, run_mediamtx
from tests.support.service import Json, Served, eventually, serving

FILLING_S = 8.0  # the plaza starts empty


def busy_clip(seconds: float, fps: float, width_px: int = 640) -> list[Picture]:
    scene = replace(busy_plaza(seconds=FILLING_S + seconds), fps=fps, camera=Camera(width_px, width_px * 9 // 16))
    pictures = islice(scene.pictures(), round(FILLING_S * fps), None)
    return [replace(picture, number=index + 1, offset_s=index / fps) for index, picture in enumerate(pictures)]


@contextmanager
def rtsp_server() -> Iterator[MediaMtx]:
    program = shutil.which("mediamtx")
    if program is None:
        raise SettingError("this benchmark needs MediaMTX on the PATH; `make test` puts it in .tools/bin")
    with TemporaryDirectory() as folder, run_mediamtx(program, Path(folder)) as server:
        yield server


@contextmanager
def cabled_camera(clip: list[Picture]) -> Iterator[tuple[str, loopback.Cable]]:
    """The URL of a camera that loops `clip`, and the cable that leads to it."""
    with rtsp_server() as server:
        url, cable = server.url(), loopback.Cable(server.port)
        with publishing(url, clip, loop=True), loopback.serving(cable) as proxy:
            yield url.replace(f"127.0.0.1:{server.port}", proxy), cable


@contextmanager
def watching(urls: Sequence[str], **options: object) -> Iterator[Served]:
    """A service with these cameras, all online."""
    with TemporaryDirectory() as folder, serving(Path(folder)) as served:
        for index, url in enumerate(urls):
            camera = {"id": f"camera-{index + 1:03}", "url": url, **options}
            served.http.post("/v1/cameras", json=camera).raise_for_status()
        all_online(served)
        yield served


def all_online(served: Served) -> list[Json]:
    def look() -> list[Json] | None:
        cameras = served.items("/v1/cameras")
        return cameras if all(camera["state"] == "online" for camera in cameras) else None

    return eventually(look)
