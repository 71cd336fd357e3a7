"""Cut out what the classifier sees of each window."""

import numpy as np

from hebbtrack_models.arrays import Bytes, Records, kernel
from hebbtrack_models.windows import WIDENING

PATCH_ROWS, PATCH_COLUMNS = 64, 32


@kernel
def cut(planes: Bytes, foreground: Bytes, owners: Bytes, windows: Records) -> tuple[Bytes, Bytes]:
    """The windows' patches (n x 64 x 32 x 3) and masks (n x 64 x 32), which leave out other windows' pixels."""
    patches = np.zeros((len(windows), PATCH_ROWS, PATCH_COLUMNS, 3), np.uint8)
    masks = np.zeros((len(windows), PATCH_ROWS, PATCH_COLUMNS), np.uint8)
    xs = np.empty(PATCH_COLUMNS, np.int64)
    for i, window in enumerate(windows):
        for column in range(PATCH_COLUMNS):
            xs[column] = np.floor(window.x + ((column + 0.5) / PATCH_COLUMNS - 0.5) * WIDENING * window.width)
        for row in range(PATCH_ROWS):
            y = int(np.floor(window.y + ((row + 0.5) / PATCH_ROWS - 0.5) * window.height))
            if not 0 <= y < owners.shape[0]:
                continue
            for column, x in enumerate(xs):
                if 0 <= x < owners.shape[1]:
                    for plane in range(3):
                        patches[i, row, column, plane] = planes[plane, y, x]
                    masks[i, row, column] = foreground[y, x] if owners[y, x] == i + 1 else 0
    return patches, masks
