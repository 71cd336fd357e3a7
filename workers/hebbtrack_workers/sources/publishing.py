"""Plays pictures to an RTSP server as a camera would, for demonstrations and tests."""

import time
from collections.abc import Iterable
from fractions import Fraction

import av
import numpy as np

from hebbtrack_workers.errors import SourceError
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.sources.address import Address
from hebbtrack_workers.sources.container import SOCKET_TIMEOUT

RTP_TICKS_A_SECOND = 90_000
# A viewer sees nothing until a key frame, so they come often.
_H264_OPTIONS = {"preset": "ultrafast", "tune": "zerolatency", "crf": "20", "g": "10"}


def to_video_frame(picture: Picture) -> av.VideoFrame:
    """A copy that an encoder takes, stamped with the picture's offset."""
    frame = av.VideoFrame(picture.width, picture.height, "yuv420p")
    for plane, pixels in zip(frame.planes, (picture.y, picture.u, picture.v), strict=True):
        np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)[:, : plane.width] = pixels
    frame.time_base = Fraction(1, RTP_TICKS_A_SECOND)
    frame.pts = round(picture.offset_s * RTP_TICKS_A_SECOND)
    return frame


def publish(pictures: Iterable[Picture], server: Address) -> None:
    """Send each picture as H.264 when its offset comes due. All have one size, even both ways."""
    options = {"rtsp_transport": "tcp", **SOCKET_TIMEOUT}
    try:
        with av.open(server.url_with_login(), "w", format="rtsp", options=options) as output:
            video = output.add_stream("libx264", options=_H264_OPTIONS)
            video.codec_context.time_base = Fraction(1, RTP_TICKS_A_SECOND)
            video.codec_context.thread_count = 1
            began_s = None
            for picture in pictures:
                if began_s is None:
                    began_s = time.monotonic() - picture.offset_s
                    video.width, video.height = picture.width, picture.height
                time.sleep(max(began_s + picture.offset_s - time.monotonic(), 0.0))
                output.mux(video.encode(to_video_frame(picture)))
    except av.FFmpegError as error:
        cause = error.strerror
    else:
        return
    raise SourceError(f"{server}: cannot publish ({cause})")  # out here, as PyAV's error holds the password
