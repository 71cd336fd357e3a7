"""Propose windows for the foreground that no track explains.

A blob with a head on top is tiled with person-sized windows, so that people who touch stay apart. Any other blob is one
target of its own size.
"""

import cv2
import numpy as np

from hebbtrack_models.arrays import Bytes, Doubles, Record, Records, kernel
from hebbtrack_models.outlines import LEAST_COLUMN, LEAST_ROW, extent
from hebbtrack_models.perspective import LEAST_HEIGHT_PX
from hebbtrack_models.windows import NOBODY, PERSON_ASPECT, WINDOW, shared_area, span

LEAST_BLOB_CELLS = 6  # of 2 x 2 pixels
MAX_BLOBS = 64  # the largest in a frame; more than this is weather
BRIDGE = np.ones((3, 1), np.uint8)  # joins a body that a belt of the background's colour cuts in two

CORE_ASPECT = 0.22  # the part of a person's box that is nearly always filled
LEAST_FILL = 0.45
UPRIGHT_ASPECT = 0.6
HEAD_WIDTH = 0.42  # of the height: heads and shoulders are narrower than this, roofs are wider


def find(foreground: Bytes, owners: Bytes, known: Records, plane: Doubles, room: int) -> Records:
    """Up to `room` new windows beside the `known` ones. They are entered in `owners`, numbered on from those."""
    coarse = _unowned(foreground, owners)
    _, labels, blobs, _ = cv2.connectedComponentsWithStats(cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, BRIDGE))
    windows = np.zeros(len(known) + room, WINDOW)
    windows[: len(known)] = known
    return windows[: _explain(foreground, owners, labels, blobs, plane, windows, len(known))]


@kernel
def _unowned(foreground: Bytes, owners: Bytes) -> Bytes:
    """At half size, 1 where most of the pixels are foreground that nobody owns."""
    coarse = np.empty((foreground.shape[0] // 2, foreground.shape[1] // 2), np.uint8)
    sums = np.empty(foreground.shape[1], np.uint16)
    for row in range(coarse.shape[0]):
        upper, lower = foreground[2 * row], foreground[2 * row + 1]
        upper_owners, lower_owners = owners[2 * row], owners[2 * row + 1]
        for x in range(len(sums)):
            sums[x] = upper[x] * (upper_owners[x] == 0) + lower[x] * (lower_owners[x] == 0)
        for column in range(coarse.shape[1]):
            coarse[row, column] = sums[2 * column] + sums[2 * column + 1] > 2 * 255
    return coarse


@kernel
def _explain(
    foreground: Bytes, owners: Bytes, labels: Bytes, blobs: Bytes, plane: Doubles, windows: Records, count: int
) -> int:
    for label in np.argsort(-blobs[1:, 4])[:MAX_BLOBS] + 1:
        if blobs[label, 4] < LEAST_BLOB_CELLS or count == len(windows):
            break
        blob = windows[count]
        head_width, mass = _outline(foreground, owners, labels, label, blobs[label], blob)
        if mass < 0.5 * 4 * blobs[label, 4] * 0.6 or blob.height < LEAST_HEIGHT_PX:
            continue  # an earlier window took it
        neighbour_area = 0.0
        for other in windows[:count]:
            if shared_area(blob, other, 1.25) > 0:
                neighbour_area = max(neighbour_area, other.width * other.height)
        expected = plane[0] + plane[1] * blob.x + plane[2] * blob.y
        known = expected >= LEAST_HEIGHT_PX
        slim = blob.width < UPRIGHT_ASPECT * blob.height
        people = slim or head_width < HEAD_WIDTH * (min(expected, blob.height) if known else blob.height)
        giant = slim and mass / blob.height > 0.45 * expected
        first = count
        if people and known and not giant:
            count = _tile(foreground, owners, plane, windows, count)
        elif people and not slim and not known:
            count = _tile(foreground, owners, np.array([blob.height, 0.0, 0.0]), windows, count)
        if count == first and mass > 0.4 * neighbour_area and mass > 0.3 * blob.width * blob.height:
            blob.upright, blob.slot, blob.support = slim, NOBODY, 1.0
            count += 1
            _take(foreground, owners, blob, count)
    return count


@kernel
def _outline(
    foreground: Bytes, owners: Bytes, labels: Bytes, label: int, bounds: Bytes, blob: Record
) -> tuple[float, float]:
    """Set `blob` to the box of a component's unowned pixels. Returns the widest run near its top, and its area."""
    left, top = 2 * bounds[0], 2 * bounds[1]
    across, down, runs = np.zeros(2 * bounds[2]), np.zeros(2 * bounds[3]), np.zeros(2 * bounds[3])
    for row in range(len(down)):
        run = 0
        for column in range(len(across)):
            y, x = top + row, left + column
            shown = foreground[y, x] / 255 if labels[y // 2, x // 2] == label and owners[y, x] == 0 else 0.0
            across[column] += shown
            down[row] += shown
            run = run + 1 if shown > 0.3 else 0
            runs[row] = max(runs[row], run)
    first, last = extent(across, LEAST_COLUMN, len(across))
    blob.x, blob.width = left + (first + last) / 2, last - first
    first, last = extent(down, LEAST_ROW / 2, len(down))
    blob.y, blob.height = top + (first + last) / 2, last - first
    return runs[first : first + max((last - first) // 7, 1)].max(), down.sum()


@kernel
def _mean(sums: Doubles, x: float, y: float, width: float, height: float) -> float:
    """The mean of a box by an integral image. What lies outside it counts as half empty."""
    left, right = span(x, width, sums.shape[1] - 1)
    top, bottom = span(y, height, sums.shape[0] - 1)
    total = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    inside = (right - left) * (bottom - top)
    return float(total / max(inside, 0.75 * width * height, 1.0))


@kernel
def _tile(foreground: Bytes, owners: Bytes, plane: Doubles, windows: Records, count: int) -> int:
    """Cover the blob that `windows[count]` holds with people, best first, for as long as they are well filled."""
    blob = windows[count : count + 1].copy()[0]
    tallest = plane[0] + plane[1] * blob.x + plane[2] * (blob.y + blob.height / 2)
    tallest = min(max(tallest, LEAST_HEIGHT_PX), 2.0 * owners.shape[0])
    left, right = span(blob.x, blob.width + tallest, owners.shape[1])
    top, bottom = span(blob.y, blob.height + 1.4 * tallest, owners.shape[0])
    sums = np.zeros((bottom - top + 1, right - left + 1))
    stride = max(tallest / 30, 1.0)
    while count < len(windows):
        for y in range(top, bottom):
            run = 0.0
            for x in range(left, right):
                run += foreground[y, x] / 255 if owners[y, x] == 0 else 0.0
                sums[y - top + 1, x - left + 1] = sums[y - top, x - left + 1] + run
        best, best_x, best_y, best_height = 0.0, 0.0, 0.0, 0.0
        for y in np.arange(blob.y - blob.height / 2, blob.y + blob.height / 2, stride):
            for x in np.arange(blob.x - blob.width / 2, blob.x + blob.width / 2, stride):
                height = max(plane[0] + plane[1] * x + plane[2] * y, LEAST_HEIGHT_PX)
                core, cx, cy = CORE_ASPECT * height, x - left, y - top
                fill = _mean(sums, cx, cy, core, height)
                if fill < LEAST_FILL:
                    continue
                ends = _mean(sums, cx, cy - 0.57 * height, core, 0.14 * height)
                ends += _mean(sums, cx, cy + 0.57 * height, core, 0.14 * height)
                flanks = _mean(sums, cx - core, cy, core / 2, height) + _mean(sums, cx + core, cy, core / 2, height)
                score = fill - 0.15 * ends - 0.15 * flanks
                if score > best:
                    best, best_x, best_y, best_height = score, x, y, height
        if best == 0:
            break
        window = windows[count]
        window.x, window.y, window.width, window.height = best_x, best_y, PERSON_ASPECT * best_height, best_height
        window.upright, window.slot, window.support = True, NOBODY, min(best / 0.7, 1.0)
        count += 1
        _take(foreground, owners, window, count)
    return count


@kernel
def _take(foreground: Bytes, owners: Bytes, window: Record, owner: int) -> None:
    left, right = span(window.x, window.width + 2, owners.shape[1])
    top, bottom = span(window.y, window.height + 2, owners.shape[0])
    for y in range(top, bottom):
        for x in range(left, right):
            if foreground[y, x] and owners[y, x] == 0:
                owners[y, x] = owner
