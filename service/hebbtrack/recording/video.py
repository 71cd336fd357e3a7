"""The annotated video."""

import colorsys
from collections.abc import Iterable, Mapping
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from hebbtrack.recording.overlay import Overlay, draw_label, stroke_px
from hebbtrack_workers.colour import to_bgr
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.picture import Picture

SUFFIXES = (".mp4", ".mkv", ".mov")
TICK = Fraction(1, 90_000)
TRAIL_FRAMES = 25
GOLDEN_TURN = 0.618  # neighbouring ids get far-apart hues


def write_video(
    path: Path,
    pictures: Iterable[Picture],
    rows: NDArray[np.void],
    labels: Mapping[int, str],
    fps: float,
    overlay: Overlay,
) -> None:
    """H.264 with a ledger's `rows` drawn in. Each frame keeps its own time, so uneven rates play true."""
    numbers = rows["frame"].copy()
    try:
        with av.open(f"file:{path}", "w") as output:
            rate = Fraction(fps).limit_denominator(1001)
            stream = output.add_stream("libx264", rate, options={"preset": "veryfast", "crf": "21"})
            stream.codec_context.time_base = TICK
            for index, picture in enumerate(pictures):
                if index == 0:  # H.264 takes only even sizes
                    stream.width, stream.height = (side + side % 2 for side in (picture.width, picture.height))
                first, last = np.searchsorted(numbers, (picture.number - TRAIL_FRAMES, picture.number + 1))
                image = to_bgr(picture)
                overlay.draw(image, picture.time)
                _annotate(image, rows[first:last], labels, picture.number)
                frame = av.VideoFrame.from_ndarray(image, format="bgr24")
                frame.pts, frame.time_base = round(picture.offset_s / TICK), TICK
                output.mux(stream.encode(frame))
            output.mux(stream.encode(None))
    except av.FFmpegError as error:
        raise SettingError(f"cannot write {path}: {error.strerror}") from None


def _annotate(image: NDArray[np.uint8], recent: NDArray[np.void], labels: Mapping[int, str], number: int) -> None:
    line = stroke_px(image)
    for row in recent[recent["frame"] == number]:
        colour = [255 * part for part in colorsys.hsv_to_rgb(row["id"] * GOLDEN_TURN % 1, 0.65, 1.0)]
        boxes = recent["box"][recent["id"] == row["id"]]
        feet = np.rint(boxes[:, :2] + boxes[:, 2:] * (0.5, 1.0)).astype(np.int32)
        cv2.polylines(image, [feet], False, colour, max(line // 2, 1), cv2.LINE_AA)
        left, top, width, height = np.rint(row["box"]).astype(int).tolist()
        cv2.rectangle(image, (left, top), (left + width, top + height), colour, 1 if row["occluded"] else line)
        draw_label(image, f"{labels.get(row['id'], '')} {row['id']}".lstrip(), left, top, colour)
