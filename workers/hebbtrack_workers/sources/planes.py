"""From a decoded frame of any pixel format to the planes of a `Picture`."""

import numpy as np
from av import VideoFrame
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray

_BYTE = np.dtype(np.uint8)
_FULL_RANGE = int(ColorRange.JPEG)


class PlaneReader:
    """Views the decoder's own memory where it can. It keeps one converter, which is slow to set up."""

    def __init__(self, rotation_deg: int) -> None:
        self._quarter_turns = round(rotation_deg / 90) % 4
        self._converter = VideoReformatter()

    def read(self, frame: VideoFrame) -> list[NDArray[np.uint8]]:
        """Upright, 8-bit, limited-range Y, U and V."""
        if frame.format.name != "yuv420p" or frame.color_range == _FULL_RANGE:
            frame = self._converter.reformat(
                frame,
                format="yuv420p",
                dst_colorspace=Colorspace.ITU601 if frame.format.is_rgb else None,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
        planes = [_view(frame, 0), _view(frame, 1), _view(frame, 2)]
        if self._quarter_turns:
            return [np.ascontiguousarray(np.rot90(plane, self._quarter_turns)) for plane in planes]
        return planes


def _view(frame: VideoFrame, index: int) -> NDArray[np.uint8]:
    plane = VideoPlane(frame, index)
    return np.ndarray((plane.height, plane.width), _BYTE, memoryview(plane), 0, (plane.line_size, 1))
