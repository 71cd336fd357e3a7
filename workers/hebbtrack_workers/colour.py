"""Between a `Picture` and the packed pixels that people and image libraries use, by the BT.601 matrix."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from hebbtrack_workers.picture import Picture
from hebbtrack_workers.results import Box

_RGB_TO_YCBCR = np.array([[0.257, 0.504, 0.098, 16], [-0.148, -0.291, 0.439, 128], [0.439, -0.368, -0.071, 128]])


def to_bgr(picture: Picture, max_width: int | None = None, crop: Box | None = None) -> NDArray[np.uint8]:
    """A new height x width x 3 array. The planes are cropped and shrunk first, so a small result costs little.

    `crop` is cut to the frame and widened to whole chroma samples; it is never empty. Nothing is enlarged.
    """
    y, u, v = picture.y, picture.u, picture.v
    if crop is not None:
        left, right = _chroma_span(crop.x, crop.width, picture.width)
        top, bottom = _chroma_span(crop.y, crop.height, picture.height)
        y = y[2 * top : 2 * bottom, 2 * left : 2 * right]
        u, v = u[top:bottom, left:right], v[top:bottom, left:right]
    height, width = y.shape
    if max_width is not None and width > max_width:
        width, height = max_width, max(1, round(height * max_width / width))
        y = _shrink(y, width, height)
        u, v = (_shrink(plane, (width + 1) // 2, (height + 1) // 2) for plane in (u, v))
    bgr = cv2.cvtColorTwoPlane(_pad_to_even(y), cv2.merge([u, v]), cv2.COLOR_YUV2BGR_NV12)
    return np.ascontiguousarray(bgr[:height, :width], np.uint8)


def from_rgb(rgb: NDArray[np.uint8], number: int, offset_s: float, time: float) -> Picture:
    """`rgb` is height x width x 3. The picture shares no memory with it."""
    height, width = rgb.shape[:2]
    even = _pad_to_even(rgb)
    rows, columns = even.shape[:2]
    stacked = np.asarray(cv2.cvtColor(even, cv2.COLOR_RGB2YUV_I420), np.uint8)
    u, v = stacked[rows:].reshape(2, rows // 2, columns // 2)
    return Picture(stacked[:height, :width], u, v, number, offset_s, time)


def _chroma_span(start: float, length: float, size_px: int) -> tuple[int, int]:
    samples = (size_px + 1) // 2
    first = min(max(math.floor(start * size_px / 2), 0), samples - 1)
    return first, min(max(math.ceil((start + length) * size_px / 2), first + 1), samples)


def _shrink(plane: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    return np.asarray(cv2.resize(plane, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def _pad_to_even(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """OpenCV converts 4:2:0 only at even sizes."""
    rows, columns = image.shape[0] % 2, image.shape[1] % 2
    if not rows and not columns:
        return image
    return np.asarray(cv2.copyMakeBorder(image, 0, rows, 0, columns, cv2.BORDER_REPLICATE), np.uint8)


def to_ycbcr(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """RGB colours (... x 3) as Y', Cb and Cr of a picture's range, with no subsampling."""
    return np.asarray(cv2.transform(rgb.reshape(1, -1, 3), _RGB_TO_YCBCR), np.uint8).reshape(rgb.shape)
