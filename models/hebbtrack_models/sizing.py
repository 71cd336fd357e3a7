"""Each target's own size and kind, learned from the outlines of its windows."""

import numpy as np

from hebbtrack_models.arrays import Record, Singles, kernel
from hebbtrack_models.perspective import LEAST_HEIGHT_PX, height_at
from hebbtrack_models.windows import PERSON_ASPECT

MEMORY_S = 1.5
QUICK_MEMORY_S = 0.3  # without a perspective to go by, only the outline tells that a person comes nearer
OTHER_MEMORY_S = 0.15
OTHER_SHRINK = 0.7  # at most, in one frame: a smaller outline is a piece of the vehicle
LIKELY_SHARE = 0.15  # an outline within this of the height that is expected shows the whole person
OUTLINE_PULL = 0.5  # of the way from the fitted window to the outline; it keeps the template from drifting off
HEAD_PULL, HEAD_SUPPORT = 0.3, 0.6  # the same in company, where only the head stands clear
PERSPECTIVE_PULL = 0.5  # a second, until the person's own height has been measured
CLEAR_OVERLAP, OTHER_CLEAR_OVERLAP = 0.05, 0.15
MAX_FRAMES = 3  # no target is larger than this many frames

LEAST_ASPECT, MAX_ASPECT = 0.33, 0.9
OWN_ASPECT = 0.6  # how far a box follows the outline's width, which swings with every stride
CROWDED_ASPECT = 0.42  # in company, a wider outline more likely held a neighbour

GIRTH_MEMORY_S = 3.0
TURNS_OTHER, TURNS_PERSON = 1.1, 0.7  # of the girth that parts them, so that the kind does not flicker
APART_S = 0.3


@kernel
def usual_height(target: Record, heights: Singles) -> float:
    """0 for a target that the perspective says nothing about."""
    return height_at(heights, target.x, target.y) if target.upright else 0.0


@kernel
def rescale(target: Record, factor: float, rows: int) -> None:
    factor = min(max(factor, LEAST_HEIGHT_PX / 2 / target.height), MAX_FRAMES * rows / target.height)
    target.width *= factor
    target.height *= factor


@kernel
def classify(target: Record, window: Record, elapsed_s: float, boxy_girth: float) -> None:
    """Person or not? A shared blob counts only for a target that has never been seen without company."""
    target.apart_s += elapsed_s * window.alone
    if window.girth > 0 and (window.alone or target.apart_s < APART_S):
        target.girth_s = min(target.girth_s + elapsed_s, GIRTH_MEMORY_S)
        target.girth += min(elapsed_s / target.girth_s, 1.0) * (min(window.girth, 2 * boxy_girth) - target.girth)
    if not target.confirmed:
        target.width, target.height, target.upright = window.width, window.height, window.upright
    elif target.girth > TURNS_OTHER * boxy_girth:
        target.upright = False
    elif target.girth < TURNS_PERSON * boxy_girth:
        target.upright = True


@kernel
def size_person(target: Record, window: Record, elapsed_s: float, heights: Singles) -> tuple[float, float]:
    """Learn from an outline that shows all of the person. Returns where that puts the centre."""
    rows, columns = heights.shape
    x, y = window.x, window.y
    # What other targets or the scenery hide may be this one's too.
    top = min(max(y - target.height / 2, window.highest), window.top)
    bottom = max(min(y + target.height / 2, window.lowest), window.bottom)
    height, width = bottom - top, window.right - window.left
    usual, usual_there = usual_height(target, heights), height_at(heights, x, (top + bottom) / 2)
    clear = window.overlap < CLEAR_OVERLAP
    as_before = abs(height / target.height - 1) < LIKELY_SHARE
    credible = as_before or window.whole or abs(height - usual_there) < LIKELY_SHARE * usual_there
    taller = window.whole and height > target.height
    if taller or (top > 0 and bottom < rows and (credible or (clear and usual == 0))):
        heed_s = elapsed_s * (1.0 if clear else window.support)
        rate = heed_s / (heed_s + min(target.sized_s + 0.1, MEMORY_S if as_before and usual else QUICK_MEMORY_S))
        target.sized_s += heed_s
        rescale(target, 1 + rate * (height / target.height - 1), rows)
        y += OUTLINE_PULL * ((top + bottom) / 2 - y)
        if clear and window.left > 0 and window.right < columns and width < MAX_ASPECT * height:
            x += OUTLINE_PULL * (window.centroid_x - x)
            aspect = PERSON_ASPECT + OWN_ASPECT * (width / height - PERSON_ASPECT)
            target.aspect += rate * (max(aspect, LEAST_ASPECT) - target.aspect)
    if not clear and window.pair and window.support > HEAD_SUPPORT:
        x += HEAD_PULL * (window.centroid_x - x)
    if not clear:
        target.aspect += min(elapsed_s / MEMORY_S, 1.0) * (min(target.aspect, CROWDED_ASPECT) - target.aspect)
    if usual > 0 and not taller:
        target.height += min(PERSPECTIVE_PULL * elapsed_s / (1 + target.sized_s), 1.0) * (usual - target.height)
    target.width = PERSON_ASPECT * target.height
    return x, y


@kernel
def size_other(target: Record, window: Record, elapsed_s: float) -> tuple[float, float]:
    """Follow the outline of a target that is no person. Returns where that puts the centre."""
    if window.overlap > OTHER_CLEAR_OVERLAP:
        return window.x, window.y
    rate, least = 1 - np.exp(-elapsed_s / OTHER_MEMORY_S), LEAST_HEIGHT_PX / 2
    target.width += rate * (max(window.right - window.left, OTHER_SHRINK * target.width, least) - target.width)
    target.height += rate * (max(window.bottom - window.top, OTHER_SHRINK * target.height, least) - target.height)
    return (window.left + window.right) / 2, (window.top + window.bottom) / 2
