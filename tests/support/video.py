"""Small videos, made on the spot."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from hebbtrack_workers.colour import from_rgb
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.sources.publishing import to_video_frame


def write_video(
    path: Path,
    pictures: Iterable[Picture],
    fps: float = 15,
    *,
    codec: str = "libx264",
    pixel_format: str = "yuv420p",
    options: dict[str, str] | None = None,
    container_options: dict[str, str] | None = None,
) -> Path:
    """The suffix picks the container. Frames are evenly spaced at `fps`, whatever their offsets."""
    if options is None and codec == "libx264":
        options = {"preset": "veryfast", "crf": "18"}
    rate = Fraction(fps).limit_denominator(1001)
    with av.open(f"file:{path}", "w", container_options=container_options) as output:
        video = output.add_stream(codec, rate, options=options)
        assert isinstance(video, av.VideoStream)
        for index, picture in enumerate(pictures):
            if index == 0:
                video.width, video.height, video.pix_fmt = picture.width, picture.height, pixel_format
            frame = to_video_frame(picture)
            frame.pts, frame.time_base = index, 1 / rate
            output.mux(video.encode(frame))
        output.mux(video.encode(None))
    return path


def colour_card(count: int, width: int = 96, height: int = 64, fps: float = 15) -> list[Picture]:
    """Red at the top left, blue at the top right, and below them noise that drifts a pixel a frame."""
    rgb = np.zeros((height, width, 3), np.uint8)
    rgb[:, : width // 2], rgb[:, width // 2 :] = (200, 30, 30), (30, 30, 200)
    noise = np.random.default_rng(0).integers(60, 200, (height - height // 2, width, 1))
    pictures = []
    for index in range(count):
        rgb[height // 2 :] = np.roll(noise, index, axis=1)
        pictures.append(from_rgb(rgb, index + 1, index / fps, index / fps))
    return pictures
