"""The 64 x 32 grey window, which is all that Zeng and Chen's network and its three comparators see of a patch."""

import numpy as np

from hebbtrack_models.arrays import Bytes, Integers, Singles, kernel
from hebbtrack_models.patches import PATCH_COLUMNS, PATCH_ROWS

PIXELS = PATCH_ROWS * PATCH_COLUMNS
WHITE = 255
FADING_LEVELS = 100.0  # a difference of this much in each pixel leaves a likeness of 1 / e; it never changes a ranking


def windows(patches: Bytes) -> Singles:
    """The luma of each Y'CbCr patch as one row of whole grey levels."""
    return patches[..., 0].reshape(len(patches), PIXELS).astype(np.float32)


def likeness(difference_levels: Singles) -> Singles:
    """A score from 0 to 1, for the typical difference between a pixel of one window and of another."""
    return np.asarray(np.exp(-difference_levels / FADING_LEVELS))


@kernel
def absolute_differences(stored: Bytes, rows: Integers, window: Bytes) -> Singles:
    """The mean of |a - b| over the pixels, between `window` and each of those rows: the L1 distance."""
    result = np.empty(len(rows), np.float32)
    for n, row in enumerate(rows):
        total = np.int32(0)
        for i in range(len(window)):
            total = np.int32(total + abs(np.int32(stored[row, i]) - np.int32(window[i])))
        result[n] = total / len(window)
    return result


@kernel
def squared_differences(stored: Bytes, rows: Integers, window: Bytes) -> Singles:
    """The mean of (a - b)^2 over the pixels, between `window` and each of those rows."""
    result = np.empty(len(rows), np.float32)
    for n, row in enumerate(rows):
        total = np.int32(0)
        for i in range(len(window)):
            step = np.int32(stored[row, i]) - np.int32(window[i])
            total = np.int32(total + step * step)
        result[n] = total / len(window)
    return result
