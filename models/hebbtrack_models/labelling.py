"""Connected components of the foreground, at half the size of the planes.

OpenCV's labelling wakes its thread pool and measures the background too, which costs several times as much.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hebbtrack_models.arrays import Bytes, Integers, kernel


class Labels(NamedTuple):
    image: NDArray[np.int32]
    bounds: Integers
    """Left, top, width, height and area. Row 0 stands for the background, and is empty."""


def label(foreground: Bytes, owners: Bytes) -> Labels:
    """Of the foreground that has no owner."""
    return Labels(*components(unowned(foreground, owners)))


@kernel
def unowned(foreground: Bytes, owners: Bytes) -> Bytes:
    """1 where most of four pixels are foreground that nobody owns, and in gaps of up to two rows between such cells.

    That joins a body which a belt of the background's colour cuts in two.
    """
    rows, columns = foreground.shape[0] // 2, foreground.shape[1] // 2
    coarse, sums = np.zeros((rows + 4, columns), np.uint8), np.empty(foreground.shape[1], np.uint16)
    for row in range(rows):
        upper, lower, out = foreground[2 * row], foreground[2 * row + 1], coarse[row + 2]
        upper_owners, lower_owners = owners[2 * row], owners[2 * row + 1]
        for x in range(len(sums)):
            sums[x] = upper[x] * (upper_owners[x] == 0) + lower[x] * (lower_owners[x] == 0)
        for x in range(columns):
            out[x] = sums[2 * x] + sums[2 * x + 1] > 2 * 255
    bridged = np.empty((rows, columns), np.uint8)
    for row in range(rows):
        a, b, c, d, e = coarse[row], coarse[row + 1], coarse[row + 2], coarse[row + 3], coarse[row + 4]
        out = bridged[row]
        for x in range(columns):
            out[x] = c[x] | (b[x] & (d[x] | e[x])) | (a[x] & d[x])
    return bridged


@kernel
def components(cells: Bytes) -> tuple[NDArray[np.int32], Integers]:
    """Flood each component in turn, over sides and corners."""
    rows, columns = cells.shape
    image = np.zeros((rows, columns), np.int32)
    bounds = np.empty(((rows + 1) // 2 * ((columns + 1) // 2) + 1, 5), np.int64)
    bounds[0] = 0
    stack, count = np.empty((cells.size, 2), np.int32), 0
    for row in range(rows):
        for column in range(columns):
            if cells[row, column] and image[row, column] == 0:
                count += 1
                _flood(cells, image, stack, row, column, count, bounds[count])
    return image, bounds[: count + 1]


@kernel
def _flood(
    cells: Bytes, image: NDArray[np.int32], stack: NDArray[np.int32], top: int, seed: int, index: int, bounds: Integers
) -> None:
    left, right, bottom, area, waiting = seed, seed, top, 0, 1
    stack[0, 0], stack[0, 1], image[top, seed] = top, seed, index
    while waiting:
        waiting -= 1
        y, x = stack[waiting, 0], stack[waiting, 1]
        left, right, bottom, area = min(left, x), max(right, x), max(bottom, y), area + 1
        for y2 in range(max(y - 1, 0), min(y + 2, cells.shape[0])):
            for x2 in range(max(x - 1, 0), min(x + 2, cells.shape[1])):
                if cells[y2, x2] and image[y2, x2] == 0:
                    stack[waiting, 0], stack[waiting, 1], image[y2, x2] = y2, x2, index
                    waiting += 1
    bounds[0], bounds[1], bounds[2], bounds[3], bounds[4] = left, top, right - left + 1, bottom - top + 1, area
