"""Cut out what the classifier sees of each window."""

import numpy as np

from hebbtrack_models.arrays import Bytes, Integers, Records, pixel_kernel, upto
from hebbtrack_models.windows import WIDENING

PATCH_ROWS, PATCH_COLUMNS = 64, 32


@pixel_kernel
def cut(planes: Bytes, foreground: Bytes, owners: Bytes, windows: Records, chosen: Integers) -> tuple[Bytes, Bytes]:
    """The chosen windows' patches (n x 64 x 32 x 3) and masks (n x 64 x 32), which leave out other windows' pixels."""
    patches = np.zeros((len(chosen), PATCH_ROWS, PATCH_COLUMNS, 3), np.uint8)
    masks = np.zeros((len(chosen), PATCH_ROWS, PATCH_COLUMNS), np.uint8)
    xs = np.empty(PATCH_COLUMNS, np.uint64)
    for n, index in enumerate(chosen):
        window, first, last = windows[index], PATCH_COLUMNS, 0
        for column in range(PATCH_COLUMNS):
            across = window.x + ((column + 0.5) / PATCH_COLUMNS - 0.5) * WIDENING * window.width
            if 0 <= across < owners.shape[1]:
                xs[column], first, last = int(across), min(first, column), column + 1
        for row in range(PATCH_ROWS):
            down = window.y + ((row + 0.5) / PATCH_ROWS - 0.5) * window.height
            for column in upto(first, last if 0 <= down < owners.shape[0] else 0):
                y, x = np.uint64(int(down)), xs[column]
                for plane in range(3):
                    patches[n, row, column, plane] = planes[plane, y, x]
                masks[n, row, column] = foreground[y, x] * (owners[y, x] == index + 1)
    return patches, masks
