"""The videos that speed is measured on. Those that must be made are kept in the cache, as that takes minutes."""

import math
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

from benchmarks.footage import PETS, read_video
from benchmarks.speed.run import Run
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.simulation.camera import Camera
from hebbtrack_workers.simulation.crowd import HEIGHT_M, SPEED_M_S
from hebbtrack_workers.simulation.look import make_look
from hebbtrack_workers.simulation.scene import Scene
from hebbtrack_workers.simulation.walker import Walker
from tests.support.video import write_video

# As PETS09-S2L1 has them: its rate, a key frame every 2 s, no B-frames, and about its bits.
FPS = 7
KEY_FRAME_S = 2
H264 = {"preset": "veryfast", "profile": "main", "g": str(KEY_FRAME_S * FPS), "sc_threshold": "0", "bf": "0"}
ALTERED_S = 40.0
FEW_PEOPLE, MANY_PEOPLE = 6, 60
# High enough for a crowd to fit. People are 50 to 100 pixels tall, much as in PETS09-S2L1.
HIGH_CAMERA = Camera(768, 576, height_m=10.0, tilt_deg=35.0, field_of_view_deg=40.0)
WALKED_ROWS = (0.16, 0.98)
FILLING_S = 15.0  # about the time that crossing takes
CROWDED_S = 45.0
# Grey levels from the empty scene, and pixels around those, that are taken for something that moves.
MOVING_LEVELS, MOVING_MARGIN_PX = 20, 15


class Format(NamedTuple):
    width: int
    height: int
    mbit_s: float


STANDARD, FULL_HD, ULTRA_HD = Format(768, 576, 1.0), Format(1920, 1080, 2.0), Format(3840, 2160, 8.0)


def busy(run: Run) -> Path:
    return run.data / PETS / "video.mp4" if run.data else crowd(run, FEW_PEOPLE)


def busy_name(run: Run) -> str:
    return PETS if run.data else "a simulated plaza"


def enlarged(run: Run, size: Format) -> Path:
    def enlarge(picture: Picture) -> Picture:
        y, u, v = (
            np.asarray(cv2.resize(plane, (size.width // n, size.height // n), interpolation=cv2.INTER_CUBIC), np.uint8)
            for plane, n in ((picture.y, 1), (picture.u, 2), (picture.v, 2))
        )
        return replace(picture, y=y, u=u, v=v)

    return _cached(run, f"{busy_name(run)} enlarged", size, lambda: map(enlarge, _opening(run)))


def emptied(run: Run) -> Path:
    """The busy video with all that moves painted over by the median picture. The rest keeps its noise and light."""

    def pictures() -> Iterator[Picture]:
        samples = [(picture.y, picture.u, picture.v) for picture in islice(read_video(busy(run)), 0, None, 2 * FPS)]
        empty = [np.median(planes, axis=0).astype(np.uint8) for planes in zip(*samples, strict=True)]
        margin = np.ones((2 * MOVING_MARGIN_PX + 1,) * 2, np.uint8)
        for picture in _opening(run):
            moving = cv2.dilate(cv2.absdiff(picture.y, empty[0]), margin) > MOVING_LEVELS
            masks = moving, moving[::2, ::2], moving[::2, ::2]
            y, u, v = map(np.where, masks, empty, (picture.y, picture.u, picture.v))
            yield replace(picture, y=y, u=u, v=v)

    return _cached(run, f"{busy_name(run)} emptied", STANDARD, pictures)


def crowd(run: Run, people: int) -> Path:
    """It starts empty. From `filling_s` on, that many people are in view."""
    scene = crowd_scene(run, people)
    return _cached(run, f"crowd of {people}", STANDARD, scene.pictures)


def filling_s(run: Run) -> float:
    return FILLING_S * run.length


def crowd_scene(run: Run, people: int) -> Scene:
    """Each of `people` places is taken by a newcomer as soon as the last has crossed the view."""
    chance, seconds, walkers, ids = random.Random(people), (FILLING_S + CROWDED_S) * run.length, [], count(1)
    for place in range(people):
        start_s = filling_s(run) * (place + 0.5) / people
        while start_s < seconds:
            start, end = (HIGH_CAMERA.ground_at(x, chance.uniform(*WALKED_ROWS)) for x in chance.sample([0, 1], 2))
            end_s, number = start_s + math.dist(start, end) / chance.uniform(*SPEED_M_S), next(ids)
            route = [(start_s, *start), (end_s, *end)]
            walkers.append(Walker(number, make_look(number), route, chance.uniform(*HEIGHT_M)))
            start_s = end_s
    return Scene(walkers, seconds, FPS, HIGH_CAMERA, post=None)


def describe(video: Path) -> str:
    """The bits in a frame matter, as they set the cost of decoding."""
    with av.open(str(video)) as container:
        stream = container.streams.video[0]
        frame_kb = video.stat().st_size / stream.frames / 1000
        rate = f"{8 * frame_kb * FPS / 1000:.1f} Mbit/s at {FPS} fps"
        return f"H.264, {stream.width}x{stream.height}, {stream.frames} frames of {frame_kb:.0f} kB ({rate})"


def _opening(run: Run) -> Iterator[Picture]:
    return islice(read_video(busy(run)), round(ALTERED_S * run.length * FPS))


def _cached(run: Run, name: str, size: Format, pictures: Callable[[], Iterable[Picture]]) -> Path:
    path = run.cache / f"{name} {size.height}p {size.mbit_s:g}M x{run.length:g}.mp4".replace(" ", "-")
    if not path.exists():
        run.cache.mkdir(parents=True, exist_ok=True)
        options = H264 | dict.fromkeys(["b", "maxrate", "bufsize"], str(round(size.mbit_s * 1e6)))
        write_video(path.with_suffix(".part.mp4"), pictures(), FPS, options=options).rename(path)
    return path
