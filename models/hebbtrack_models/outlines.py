"""Measure the foreground that each window owns."""

import math

import numpy as np

from hebbtrack_models.arrays import Bytes, Doubles, Real, Record, Records, Singles, kernel, pixel_kernel, upto
from hebbtrack_models.shelter import hides
from hebbtrack_models.windows import span

SEARCH_WIDTHS, SEARCH_HEIGHTS = 1.7, 1.35
# A row or column is part of the target if it holds this share of the fullest one: more than a thin shadow does.
LEAST_ROW, LEAST_COLUMN = 0.16, 0.2
LEAST_LIMB, ANKLES = 0.06, 0.42  # above a person's ankles, that many heights below their centre, there is no shadow
HEAD = 0.07  # heights from the crown to the middle of the head
SURE_SHELTER = 0.6
LEAST_BOXY_COLUMN = 0.4  # a vehicle has no limbs to lose, and a broad shadow


@kernel
def extent(profile: Doubles, least_share: float, gap: int) -> tuple[int, int]:
    """The run around the profile's peak that stays above a share of it, but for gaps of up to `gap`."""
    peak = int(np.argmax(profile))
    least = least_share * profile[peak]
    first = last = peak
    for i in range(peak, len(profile)):
        if profile[i] > least and i - last <= gap + 1:
            last = i
    for i in range(peak, -1, -1):
        if profile[i] > least and first - i <= gap + 1:
            first = i
    return first, last + 1


@kernel
def _reach(down: Doubles, least: float, window: Record, origin: int) -> tuple[int, int]:
    """The rows that hold more than `least`. Gaps are forgiven well inside the window, but hardly beyond."""
    core = (0.45 if window.upright else 0.3) * window.height
    first, last = span(window.y - origin, 2 * core, len(down))
    filled = np.nonzero(down[first:last] > least)[0] + first
    if len(filled) == 0:
        return first, first
    first, last, gap = filled[0], filled[-1], 2 + int(0.02 * window.height)
    for i in range(last, len(down)):
        if down[i] > least and i - last <= gap:
            last = i
    for i in range(first, -1, -1):
        if down[i] > least and first - i <= gap:
            first = i
    return first, last + 1


@kernel
def _head(foreground: Bytes, window: Record) -> float:
    """The column of the head nearest to the window's middle. In a blob of two, the centroid lies between them."""
    left, right = span(window.x, window.width, foreground.shape[1])
    top, bottom = span(window.top + HEAD * window.height, 2 * HEAD * window.height, foreground.shape[0])
    origin, end = span(window.x, window.width + 1.5 * HEAD * window.height + 2, foreground.shape[1])
    sums = np.zeros(end - origin + 1)
    for x in range(origin, end):
        sums[x - origin + 1] = sums[x - origin]
        for y in range(top, bottom):
            sums[x - origin + 1] += foreground[y, x]
    best, best_x = 0.0, window.x
    for x in range(left, right):
        first, last = span(x + 0.5 - origin, 1.5 * HEAD * window.height, end - origin)
        score = (sums[last] - sums[first]) * (1 - abs(x + 0.5 - window.x) / window.width)
        if score > best:
            best, best_x = score, x + 0.5
    return float(best_x)


@kernel
def _own(foreground: Bytes, owners: Bytes, owner: int, y: Real, x: Real) -> Real:
    """The foreground at a pixel, unless another owns it."""
    return np.int32(foreground[y, x] * ((owners[y, x] == 0) | (owners[y, x] == np.uint8(owner))))


@pixel_kernel
def _column_sums(foreground: Bytes, owners: Bytes, owner: int, top: int, bottom: int, left: int, right: int) -> Doubles:
    sums = np.zeros(right - left, np.int32)
    for y in upto(top, bottom):
        for x in upto(0, right - left):
            sums[x] += _own(foreground, owners, owner, y, x + np.uint64(left))
    return sums.astype(np.float64)


@pixel_kernel
def _row_sums(
    foreground: Bytes, owners: Bytes, shelter: Singles, owner: int, top: int, bottom: int, left: int, right: int
) -> tuple[Doubles, Doubles]:
    """Of the window's own foreground, and of all foreground and all that the scenery hides."""
    own, anyone = np.empty(bottom - top), np.empty(bottom - top)
    for row in range(bottom - top):
        y, mine, everything = np.uint64(top + row), 0, 0
        for x in upto(left, right):
            mine += _own(foreground, owners, owner, y, x)
            everything += foreground[y, x] | 255 * (hides(shelter, x, y) > np.float32(SURE_SHELTER))
        own[row], anyone[row] = mine, everything
    return own, anyone


@kernel
def measure(foreground: Bytes, owners: Bytes, shelter: Singles, windows: Records) -> None:
    """Fill in each window's outline, from its own pixels and the unowned ones around it."""
    for i, window in enumerate(windows):
        if window.whole and not window.upright:
            continue
        left, right = span(window.x, SEARCH_WIDTHS * window.width + 4, owners.shape[1])
        top, bottom = span(window.y, SEARCH_HEIGHTS * window.height + 4, owners.shape[0])
        inner_left, inner_right = span(window.x, window.width + 2, owners.shape[1])
        if window.whole:
            left, right = min(left, int(window.left)), max(right, int(window.right))
            top, bottom = min(top, int(window.top)), max(bottom, int(window.bottom))
            inner_left, inner_right = min(inner_left, int(window.left)), max(inner_right, int(window.right))
        if left == right or top == bottom:
            window.left = window.right = window.centroid_x = window.x
            window.top = window.bottom = window.highest = window.lowest = window.y
            continue
        ankles = math.ceil(window.y + ANKLES * window.height) if window.upright else bottom
        inner = max(inner_left, left), min(inner_right, right)
        across = _column_sums(foreground, owners, i + 1, top, max(min(ankles, bottom), top), left, right)
        down, anyone = _row_sums(foreground, owners, shelter, i + 1, top, bottom, *inner)
        least = LEAST_ROW * down.max()
        first, last = _reach(down, least, window, top)
        window.top, window.bottom = top + first, top + last
        first, last = _reach(anyone, least, window, top)
        window.highest, window.lowest = top + first, top + last
        least_share = LEAST_LIMB if window.upright else LEAST_BOXY_COLUMN
        first, last = extent(across, least_share, int(0.1 * window.width))
        window.left, window.right = left + first, left + last
        moment, mass = 0.0, 1e-6
        for x in range(first, last):
            moment += across[x] * (x + 0.5)
            mass += across[x]
        window.centroid_x = left + moment / mass
        if window.upright and window.pair:
            window.centroid_x = _head(foreground, window)
