"""Cut out what the classifier sees of each window."""

import numpy as np

from hebbtrack_models.arrays import Bytes, Integers, Records, pixel_kernel
from hebbtrack_models.windows import WIDENING

PATCH_ROWS, PATCH_COLUMNS = 64, 32


@pixel_kernel
def cut(
    planes: Bytes, foreground: Bytes, owners: Bytes, windows: Records, chosen: Integers, step_px: int
) -> tuple[Bytes, Bytes]:
    """The chosen windows' patches (n x 64 x 32 x 3) and masks (n x 64 x 32), which leave out other windows' pixels.

    Only every `step_px`-th row and column is filled in.
    """
    patches = np.zeros((len(chosen), PATCH_ROWS, PATCH_COLUMNS, 3), np.uint8)
    masks = np.zeros((len(chosen), PATCH_ROWS, PATCH_COLUMNS), np.uint8)
    xs = np.empty(PATCH_COLUMNS, np.uint64)
    for n, index in enumerate(chosen):
        window, first, last = windows[index], PATCH_COLUMNS, 0
        for column in range(PATCH_COLUMNS):
            across = window.x + ((column + 0.5) / PATCH_COLUMNS - 0.5) * WIDENING * window.width
            if 0 <= across < owners.shape[1]:
                xs[column], first, last = int(across), min(first, column), column + 1
        for row in range(0, PATCH_ROWS, step_px):
            down = window.y + ((row + 0.5) / PATCH_ROWS - 0.5) * window.height
            for column in range(-(-first // step_px) * step_px, last if 0 <= down < owners.shape[0] else 0, step_px):
                y, x = np.uint64(int(down)), xs[column]
                for plane in range(3):
                    patches[n, row, column, plane] = planes[plane, y, x]
                masks[n, row, column] = foreground[y, x] * (owners[y, x] == index + 1)
    return patches, masks
