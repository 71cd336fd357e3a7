"""What one frame says of each target, gathered in one compiled pass for the lifecycle's rules."""

import math

import numpy as np

from hebbtrack_models.arrays import Integers, Record, Records, Singles, kernel
from hebbtrack_models.perspective import height_at
from hebbtrack_models.sizing import APART_S
from hebbtrack_models.windows import NOBODY, PERSON_ASPECT

ENOUGH_HEIGHT = 0.6  # of a person who is cut off by the top or bottom of the frame, as in any close-up
SMALL_SHARE = 0.6  # of a person's height: birds, litter and loose limbs
PACE = 0.5  # how unlike the whole a part may move, as a share of its speed plus a height a second
SLOW = 0.1  # of its size a second
EDGE = 0.15  # of its own size: this near to the edge, a target that vanishes on its way out has left
LEAST_INSIDE, WELL_INSIDE = 0.5, 0.8

VIEW = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("width", "f8"),
        ("height", "f8"),
        ("support", "f8"),  # 0 if it got no window
        ("overlap", "f8"),
        ("rim", "f8"),
        ("substance", "f8"),
        ("inside", "f8"),  # the share of it that is in the frame
        ("usual_height", "f8"),  # of a person at its place; 0 if that is unknown
        ("part_of", "i8"),
        ("upright", "?"),
        ("vouched", "?"),
        ("covered", "?"),
        ("leaving", "?"),  # it is at the edge of the frame, and not coming in
        ("driving_off", "?"),  # it is no person, so its box is cut to the frame, and it is well on its way out
    ],
    align=True,
)


@kernel
def _along(centre: float, length: float, velocity: float, limit: int) -> tuple[float, float]:
    """On one axis: the share of a box that is in the frame, and its lengths a second outwards; -1 if at no edge."""
    low, high = centre - length / 2, centre + length / 2
    outwards = -velocity / length if low < EDGE * length else -1.0
    if high > limit - EDGE * length:
        outwards = max(outwards, velocity / length)
    return (min(high, limit) - max(low, 0.0)) / min(length, limit), outwards


@kernel
def _place(view: Record, target: Record, heights: Singles) -> None:
    # The first sliver of someone who comes in from the side is not all of them.
    width = max(target.width, PERSON_ASPECT * target.height) if target.upright else target.width
    across, out_across = _along(target.x, width, target.velocity[0], heights.shape[1])
    down, out_down = _along(target.y, target.height, target.velocity[1], heights.shape[0])
    view.x, view.y, view.height, view.upright = target.x, target.y, target.height, target.upright
    view.width = (
        target.aspect * target.height if target.upright and (target.confirmed or target.vouched) else target.width
    )
    view.usual_height = height_at(heights, target.x, target.y)
    view.inside = min(across, down / ENOUGH_HEIGHT)
    view.leaving = max(out_across, out_down) > -SLOW and target.covered < 0.3
    view.driving_off = max(out_across, out_down) > 3 * SLOW and not target.upright


@kernel
def _keeps_pace(target: Record, slot: int, targets: Records) -> bool:
    for other in targets:
        if other.slot == slot != target.slot:
            parting = math.hypot(target.velocity[0] - other.velocity[0], target.velocity[1] - other.velocity[1])
            return bool(parting < PACE * (math.hypot(other.velocity[0], other.velocity[1]) + other.height))
    return False


@kernel
def survey(targets: Records, windows: Records, matched: Integers, heights: Singles, views: Records) -> None:
    """Fill in the blank `views`."""
    for row, target in enumerate(targets):
        view = views[row]
        _place(view, target, heights)
        view.support, view.covered, view.overlap, view.part_of = target.support, target.covered > 0.5, 1.0, NOBODY
        view.vouched = target.vouched
        if matched[row] >= 0:
            window = windows[matched[row]]
            view.overlap, view.rim, view.substance = window.overlap, window.rim, window.substance
            may_be_part = target.apart_s < APART_S or target.height < SMALL_SHARE * view.usual_height
            if target.vouched:
                view.rim = view.substance = 1.0
            elif may_be_part and _keeps_pace(target, window.part_of, targets):
                view.part_of = window.part_of
