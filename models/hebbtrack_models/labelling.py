"""Connected components of the foreground, at half the size of the planes.

OpenCV's labelling wakes its thread pool and measures the background too, which costs several times as much.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hebbtrack_models.arrays import Areas, Bytes, Integers, Real, kernel, pixel_kernel, upto


class Labels(NamedTuple):
    image: NDArray[np.uint16]
    bounds: Integers
    """Left, top, width, height and area. Row 0 stands for the background, and is empty."""


@kernel
def label(foreground: Bytes, owners: Bytes, areas: Areas) -> Labels:
    """Of the foreground that has no owner, all of which lies in `areas`."""
    image, bounds = components(unowned(foreground, owners, areas))
    return Labels(image, bounds)


@pixel_kernel
def unowned(foreground: Bytes, owners: Bytes, areas: Areas) -> Bytes:
    """1 where most of four pixels are foreground that nobody owns, and in gaps of up to two rows between such cells.

    That joins a body which a belt of the background's colour cuts in two.
    """
    rows, columns = foreground.shape[0] // 2, foreground.shape[1] // 2
    pairs, owner_pairs = foreground.view(np.uint16), owners.view(np.uint16)
    coarse = np.zeros((rows + 4, columns), np.uint8)
    for area in range(len(areas)):
        for row in range(areas[area, 0] // 2, areas[area, 1] // 2):
            for x in upto(areas[area, 2] // 2, areas[area, 3] // 2):
                upper = _unowned_sum(pairs[2 * row, x], owner_pairs[2 * row, x])
                lower = _unowned_sum(pairs[2 * row + 1, x], owner_pairs[2 * row + 1, x])
                coarse[row + 2, x] = np.uint16(upper + lower) > 2 * 255
    bridged, flat, step = np.empty((rows, columns), np.uint8), coarse.ravel(), np.uint64(columns)
    out = bridged.ravel()
    for i in upto(0, len(out)):
        a, b, c = flat[i], flat[i + step], flat[i + step + step]
        d, e = flat[i + step + step + step], flat[i + step + step + step + step]
        out[i] = c | (b & (d | e)) | (a & d)
    return bridged


@kernel
def _unowned_sum(pair: Real, owners: Real) -> Real:
    """Of two pixels that were read as one number."""
    h = np.uint16
    return h(h(h(pair & h(255)) * h(h(owners & h(255)) == 0)) + h(h(pair >> h(8)) * h(owners < h(256))))


@kernel
def components(cells: Bytes) -> tuple[NDArray[np.uint16], Integers]:
    """Flood each component in turn, over sides and corners."""
    rows, columns = cells.shape
    image = np.zeros((rows, columns), np.uint16)
    bounds = np.empty(((rows + 1) // 2 * ((columns + 1) // 2) + 1, 5), np.int64)
    bounds[0] = 0
    stack, count = np.empty((cells.size + columns, 2), np.int64), 0
    flat, flat_image = cells.ravel(), image.ravel()
    words = flat[: len(flat) // 8 * 8].view(np.uint64)  # most of the picture is passed over eight cells at a time
    for word in upto(0, len(words) + 1):
        if word == len(words) or words[word]:
            for cell in upto(8 * word, min(8 * word + 8, len(flat))):
                if flat[cell] and flat_image[cell] == 0:
                    count += 1
                    _flood(
                        cells, image, stack, np.int64(cell) // columns, np.int64(cell) % columns, count, bounds[count]
                    )
    return image, bounds[: count + 1]


@pixel_kernel
def _flood(
    cells: Bytes, image: NDArray[np.uint16], stack: Integers, top: int, seed: int, index: int, bounds: Integers
) -> None:
    """A run at a time. Each run that is filled puts on the stack one cell of every run that touches it."""
    rows, columns = cells.shape
    left, right, bottom, area, waiting = seed, seed, top, 0, 1
    stack[0, 0], stack[0, 1] = top, seed
    while waiting:
        waiting -= 1
        row, first, last = stack[waiting, 0], stack[waiting, 1], stack[waiting, 1]
        y = np.uint64(row)
        if image[y, first]:
            continue
        while first > 0 and cells[y, np.uint64(first - 1)]:
            first -= 1
        while last < columns - 1 and cells[y, np.uint64(last + 1)]:
            last += 1
        for x in upto(first, last + 1):
            image[y, x] = index
        left, right, bottom, area = min(left, first), max(right, last), max(bottom, row), area + last - first + 1
        for beside in range(row - 1 if row else 1, min(row + 2, rows), 2):
            running = False
            for x in upto(max(first - 1, 0), min(last + 2, columns)):
                open_ = cells[beside, x] != 0 and image[beside, x] == 0
                if open_ and not running:
                    stack[waiting, 0], stack[waiting, 1] = beside, x
                    waiting += 1
                running = open_
    bounds[0], bounds[1], bounds[2], bounds[3], bounds[4] = left, top, right - left + 1, bottom - top + 1, area
