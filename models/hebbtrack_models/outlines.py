"""Measure the foreground that each window owns."""

import numpy as np

from hebbtrack_models.arrays import Bytes, Doubles, Record, Records, Singles, kernel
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
    best, best_x = 0.0, window.x
    for x in range(left, right):
        first, last = span(x + 0.5, 1.5 * HEAD * window.height, foreground.shape[1])
        score = foreground[top:bottom, first:last].sum() * (1 - abs(x + 0.5 - window.x) / window.width)
        if score > best:
            best, best_x = score, x + 0.5
    return float(best_x)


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
        across, down, anyone = np.zeros(right - left), np.zeros(bottom - top), np.zeros(bottom - top)
        ankles = window.y + ANKLES * window.height
        for y in range(top, bottom):
            for x in range(left, right):
                mine = foreground[y, x] * (owners[y, x] == 0 or owners[y, x] == i + 1)
                across[x - left] += mine * (y < ankles or not window.upright)
                if inner_left <= x < inner_right:
                    down[y - top] += mine
                    anyone[y - top] += 255 if hides(shelter, x, y) > SURE_SHELTER else foreground[y, x]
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
