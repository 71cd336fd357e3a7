"""Shrink a picture to the working planes, where every camera costs the same and tuning constants mean the same."""

import math

import cv2
import numpy as np

from hebbtrack_models.arrays import Bytes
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
        # Halving is the one averaging that OpenCV vectorises. Interpolation does the rest, which is less than half.
        while plane.shape[0] > 2 * rows and plane.shape[1] > 2 * columns:
            plane = np.asarray(cv2.resize(plane, (plane.shape[1] // 2, plane.shape[0] // 2)), np.uint8)
        cv2.resize(plane, (columns, rows), out)
    return planes
