"""Propose windows for the foreground that no track explains.

A blob with heads and legs is tiled with person-sized windows, so that people who touch stay apart. Any other is a
target of its own size.
"""

import numpy as np

from hebbtrack_models.arrays import Bytes, Doubles, Records, Singles, kernel
from hebbtrack_models.blobs import GIANT_THICKNESS, LEAST_FILL, SLIM_ASPECT, Blob, adopt, claim, describe
from hebbtrack_models.labelling import Labels
from hebbtrack_models.perspective import LEAST_HEIGHT_PX, height_at
from hebbtrack_models.windows import NOBODY, PERSON_ASPECT, shared_area, span

LEAST_AREA_PX = 20
MAX_BLOBS = MAX_WINDOWS = 64  # in a frame, largest first
WEATHER_BLOBS, WEATHER_MARGIN = 100, 10  # so many specks are snow or rain, and a target must dwarf the usual one
MAX_PER_BLOB = 4  # vehicles that are joined by their shadows
BESIDE = 1.25  # boxes touch if they do at this scale
LEAST_STATURE = 0.7  # of a touching window's height, to be a person while there is no perspective to say so
LEAST_BESIDE = 0.3  # of a touching window's area: anything smaller is its limb, its bag or its shadow

CORE_ASPECT = 0.22  # the part of a person's box that is nearly always filled
CLAIM_ASPECT = 0.27
LEAST_CORE_FILL = 0.45
LEAST_HEAD_FILL = 0.25  # of its top quarter: a neighbour's stride has no head
FILL_COST = 0.3  # charged for each pixel of a core, so that the window which explains the most wins
FLANK_COST = 0.15


@kernel
def explain(
    foreground: Bytes,
    owners: Bytes,
    labels: Labels,
    heights: Singles,
    boxy_girth: float,
    tile: bool,
    windows: Records,
    count: int,
) -> int:
    """Add windows after the first `count`, while there is room, and enter them in `owners`. Returns the new count.

    `labels` are of the unowned foreground. Without `tile`, a blob of people is one window too.
    """
    areas = 4 * labels.bounds[:, 4]
    order = np.argsort(-areas[1:]) + 1
    least_px = LEAST_AREA_PX
    if len(order) > WEATHER_BLOBS:
        least_px = max(least_px, WEATHER_MARGIN * areas[order[len(order) // 3]])
    for index in order[:MAX_BLOBS]:
        for attempt in range(MAX_PER_BLOB):
            if areas[index] < least_px or count == len(windows):
                return count
            blob = describe(foreground, owners, labels, index, boxy_girth)
            if blob.area < max(LEAST_AREA_PX, 0.15 * areas[index]) or blob.height < LEAST_HEIGHT_PX:
                break
            before, boxy = count, blob.girth > boxy_girth
            sized = height_at(heights, blob.x, blob.y) > 0 or blob.height > LEAST_STATURE * _tallest_beside(
                blob, windows[:count]
            )
            if tile and sized and not boxy and attempt == 0:
                count = _tile(foreground, owners, blob, _heights_for(blob, heights), windows, count)
            if count == before and _stands_alone(blob, windows[:count]):
                window = windows[count]
                window.x, window.y, window.width, window.height = blob.x, blob.y, blob.width, blob.height
                adopt(window, blob)
                count = _enter(foreground, owners, windows, count, not boxy and blob.width < SLIM_ASPECT * blob.height)
            for window in windows[before:count]:
                window.girth = blob.girth
            if count == before or not boxy:
                break
    return count


@kernel
def _heights_for(blob: Blob, heights: Singles) -> Singles:
    """The perspective to tile `blob` by: 0 everywhere if it is one body of its own size."""
    expected = height_at(heights, blob.x, blob.y)
    if blob.figure and blob.area / blob.height > GIANT_THICKNESS * expected:
        return np.zeros((1, 1), np.float32)
    return heights if expected else np.full((1, 1), blob.height, np.float32)


@kernel
def _tallest_beside(blob: Blob, windows: Records) -> float:
    tallest = 0.0
    for other in windows:
        if shared_area(blob, other, BESIDE) > 0:
            tallest = max(tallest, other.height)
    return tallest


@kernel
def _stands_alone(blob: Blob, windows: Records) -> bool:
    for other in windows:
        if shared_area(blob, other, BESIDE) > 0 and blob.area < LEAST_BESIDE * other.width * other.height:
            return False
    return bool(blob.area > LEAST_FILL * blob.width * blob.height)


@kernel
def _enter(foreground: Bytes, owners: Bytes, windows: Records, count: int, upright: bool) -> int:
    window = windows[count]
    window.upright, window.slot, window.part_of, window.support = upright, NOBODY, NOBODY, 1.0
    width = min(window.width, CLAIM_ASPECT * window.height) if upright else window.width
    claim(foreground, owners, window.x, window.y, width, window.height, count + 1)
    return count + 1


@kernel
def _mean(sums: Doubles, x: float, y: float, width: float, height: float) -> float:
    """The mean of a box by an integral image. Up to a quarter of it may lie outside without loss."""
    left, right = span(x, width, sums.shape[1] - 1)
    top, bottom = span(y, height, sums.shape[0] - 1)
    total = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    return float(total / max((right - left) * (bottom - top), 0.75 * width * height, 1.0))


@kernel
def _tile(foreground: Bytes, owners: Bytes, blob: Blob, heights: Singles, windows: Records, count: int) -> int:
    """Cover `blob` with people, best first, for as long as their windows are well filled."""
    typical, tallest = height_at(heights, blob.x, blob.y), height_at(heights, blob.x, blob.y + blob.height / 4)
    if blob.area < 0.3 * LEAST_CORE_FILL * CORE_ASPECT * typical**2 or typical == 0:
        return count
    left, right = span(blob.x, blob.width + 0.6 * tallest, owners.shape[1])
    top, bottom = span(blob.y, blob.height + 1.2 * tallest, owners.shape[0])
    sums = np.zeros((bottom - top + 1, right - left + 1))
    stride = max(typical / 25, 1.0)
    while count < len(windows):
        for y in range(top, bottom):
            run = 0.0
            for x in range(left, right):
                run += foreground[y, x] / 255 if owners[y, x] == 0 else 0.0
                sums[y - top + 1, x - left + 1] = sums[y - top, x - left + 1] + run
        best, window = 0.0, windows[count]
        for y in np.arange(blob.y - blob.height / 2, blob.y + blob.height / 2, stride):
            for x in np.arange(blob.x - blob.width / 2, blob.x + blob.width / 2, stride):
                height = height_at(heights, x, y)
                core, cx, cy = CORE_ASPECT * height, x - left, y - top
                fill = _mean(sums, cx, cy, core, height)
                if fill < LEAST_CORE_FILL or _mean(sums, cx, cy - 0.38 * height, core, 0.24 * height) < LEAST_HEAD_FILL:
                    continue
                flanks = _mean(sums, cx - core, cy, core / 2, height) + _mean(sums, cx + core, cy, core / 2, height)
                ends = _mean(sums, cx, cy - 0.55 * height, core, 0.1 * height)
                ends += _mean(sums, cx, cy + 0.55 * height, core, 0.1 * height)
                score = height * (fill - FILL_COST - FLANK_COST * (flanks + ends))
                if score > best:
                    best = score
                    window.x, window.y, window.width, window.height = x, y, PERSON_ASPECT * height, height
        if best == 0:
            break
        count = _enter(foreground, owners, windows, count, True)
    return count
