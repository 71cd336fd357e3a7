"""Shrink a picture to the working planes, where every camera costs the same and tuning constants mean the same."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from hebbtrack_models.arrays import Bytes, kernel, pixel_kernel, upto
from hebbtrack_models.stirring import CELL_PX
from hebbtrack_workers.picture import Picture

WORKING_PIXELS = 384 * 288
SNAP = 0.15  # a size within this of a halved one is not worth an interpolation


def working_shape(width: int, height: int) -> tuple[int, int]:
    """An even number of rows, and a whole number of cells across."""
    scale = math.sqrt(WORKING_PIXELS / (width * height))
    halved = 2.0 ** round(math.log2(scale))
    if halved <= 1 and abs(halved / scale - 1) < SNAP:
        scale = halved
    return max(2 * round(height * scale / 2), 16), max(CELL_PX * round(width * scale / CELL_PX), 16)


def shrink(picture: Picture, rows: int, columns: int) -> Bytes:
    """Y', Cb and Cr, as 3 x rows x columns."""
    planes = np.empty((3, rows, columns), np.uint8)
    for plane, out in zip((picture.y, picture.u, picture.v), planes, strict=True):
        while plane.shape[0] >= 2 * rows and plane.shape[1] >= 2 * columns:
            shape = plane.shape[0] // 2, plane.shape[1] // 2
            plane = halve(_in_rows(plane), out if shape == out.shape else np.empty(shape, np.uint8))
        if plane.shape != out.shape:
            cv2.resize(plane, (columns, rows), out)  # by less than half, so interpolation loses little
        elif plane is not out:
            out[:] = plane
    return planes


def _in_rows(plane: Bytes) -> Bytes:
    """Each row in one piece. A decoder pads them, which `halve` allows for."""
    return plane if plane.strides[1] == 1 else np.ascontiguousarray(plane)


@pixel_kernel
def halve(plane: Bytes, result: Bytes) -> Bytes:
    """The mean of every four pixels. OpenCV would wake its thread pool for this, in our users' own processes."""
    h = np.uint16
    for row in range(len(result)):
        upper, lower = _pairs(plane, 2 * row), _pairs(plane, 2 * row + 1)
        for x in upto(0, result.shape[1]):
            evens, odds = h(h(upper[x] & h(255)) + h(lower[x] & h(255))), h(h(upper[x] >> h(8)) + h(lower[x] >> h(8)))
            result[row, x] = h(evens + odds + h(2)) >> h(2)
    return result


@kernel
def _pairs(plane: Bytes, row: int) -> NDArray[np.uint16]:
    return np.ascontiguousarray(plane[row, : plane.shape[1] // 2 * 2]).view(np.uint16)
