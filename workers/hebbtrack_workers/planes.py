"""Shrink a picture to the working planes, where every camera costs the same and tuning constants mean the same."""

import math

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided

from hebbtrack_models.arrays import Bytes, kernel
from hebbtrack_workers.picture import Picture

WORKING_PIXELS = 384 * 288
SNAP = 0.15  # a size within this of a halved one is not worth an interpolation


def working_shape(width: int, height: int) -> tuple[int, int]:
    """Rows and columns, both even."""
    scale = math.sqrt(WORKING_PIXELS / (width * height))
    halved = 2.0 ** round(math.log2(scale))
    if halved <= 1 and abs(halved / scale - 1) < SNAP:
        scale = halved
    return max(2 * round(height * scale / 2), 16), max(2 * round(width * scale / 2), 16)


def shrink(picture: Picture, rows: int, columns: int) -> Bytes:
    """Y', Cb and Cr, as 3 x rows x columns."""
    planes = np.empty((3, rows, columns), np.uint8)
    for plane, out in zip((picture.y, picture.u, picture.v), planes, strict=True):
        while plane.shape[0] >= 2 * rows and plane.shape[1] >= 2 * columns:
            plane = halve(*_rows_of(plane))
        if plane.shape == out.shape:
            out[:] = plane
        else:
            cv2.resize(plane, (columns, rows), out)  # by less than half, so interpolation loses little
    return planes


def _rows_of(plane: Bytes) -> tuple[Bytes, int, int, int]:
    """A plane as the bytes that it spans, its stride and its shape: contiguous, as a kernel needs to vectorise."""
    if plane.strides[1] != 1 or plane.strides[0] < plane.shape[1]:
        plane = np.ascontiguousarray(plane)
    rows, columns = plane.shape
    span = (rows - 1) * plane.strides[0] + columns
    return as_strided(plane, (span,), (1,), writeable=False), plane.strides[0], rows, columns


@kernel
def halve(pixels: Bytes, stride: int, rows: int, columns: int) -> Bytes:
    """The mean of every four pixels. OpenCV would wake its thread pool for this, in our users' own processes."""
    result = np.empty((rows // 2, columns // 2), np.uint8)
    for row in range(rows // 2):
        upper, lower, out = pixels[2 * row * stride :], pixels[(2 * row + 1) * stride :], result[row]
        for x in range(len(out)):
            above, below = np.uint16(upper[2 * x] + upper[2 * x + 1]), np.uint16(lower[2 * x] + lower[2 * x + 1])
            out[x] = np.uint16(above + below + np.uint16(2)) >> np.uint16(2)
    return result
