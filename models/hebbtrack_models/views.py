"""What one frame says of each target, gathered in one compiled pass for the lifecycle's rules."""

import math
from typing import NamedTuple

from hebbtrack_models.arrays import Integers, Record, Records, Singles, kernel
from hebbtrack_models.perspective import height_at
from hebbtrack_models.sizing import APART_S
from hebbtrack_models.windows import NOBODY, PERSON_ASPECT

ENOUGH_HEIGHT = 0.6  # of a person who is cut off by the top or bottom of the frame, as in any close-up
SMALL_SHARE = 0.6  # of a person's height: birds, litter and loose limbs
PACE = 0.5  # how unlike the whole a part may move, as a share of its speed plus a height a second
SLOW = 0.1  # of its size a second
EDGE = 0.15  # of its own size: this near to the edge, a target that vanishes on its way out has left


class View(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    upright: bool
    support: float
    """0 if it got no window."""
    covered: bool
    overlap: float
    rim: float
    substance: float
    part_of: int
    inside: float
    """The share of it that is in the frame."""
    leaving: bool
    """It is at the edge of the frame, and not coming in."""
    driving_off: bool
    """It is no person, so its box is cut to the frame, and it is well on its way out."""
    usual_height: float
    """Of a person at its place; 0 if that is unknown."""


@kernel
def _along(centre: float, length: float, velocity: float, limit: int) -> tuple[float, float]:
    """On one axis: the share of a box that is in the frame, and its lengths a second outwards; -1 if at no edge."""
    low, high = centre - length / 2, centre + length / 2
    outwards = -velocity / length if low < EDGE * length else -1.0
    if high > limit - EDGE * length:
        outwards = max(outwards, velocity / length)
    return (min(high, limit) - max(low, 0.0)) / min(length, limit), outwards


@kernel
def _view(target: Record, overlap: float, rim: float, substance: float, part_of: int, heights: Singles) -> View:
    # The first sliver of someone who comes in from the side is not all of them.
    width = max(target.width, PERSON_ASPECT * target.height) if target.upright else target.width
    across, out_across = _along(target.x, width, target.velocity[0], heights.shape[1])
    down, out_down = _along(target.y, target.height, target.velocity[1], heights.shape[0])
    usual_height = height_at(heights, target.x, target.y)
    return View(
        target.x,
        target.y,
        target.aspect * target.height if target.upright and target.confirmed else target.width,
        target.height,
        target.upright,
        target.support,
        target.covered > 0.5,
        overlap,
        rim,
        substance,
        part_of if target.apart_s < APART_S or target.height < SMALL_SHARE * usual_height else NOBODY,
        min(across, down / ENOUGH_HEIGHT),
        max(out_across, out_down) > -SLOW and target.covered < 0.3,
        max(out_across, out_down) > 3 * SLOW and not target.upright,
        usual_height,
    )


@kernel
def _keeps_pace(target: Record, slot: int, targets: Records) -> bool:
    for other in targets:
        if other.slot == slot != target.slot:
            parting = math.hypot(target.velocity[0] - other.velocity[0], target.velocity[1] - other.velocity[1])
            return bool(parting < PACE * (math.hypot(other.velocity[0], other.velocity[1]) + other.height))
    return False


@kernel
def survey(targets: Records, windows: Records, matched: Integers, heights: Singles) -> list[View]:
    views = []
    for target, index in zip(targets, matched):  # noqa: B905 (numba has no `strict`)
        if index < 0:
            views.append(_view(target, 1.0, 0.0, 0.0, NOBODY, heights))
        else:
            window = windows[index]
            part_of = window.part_of if _keeps_pace(target, window.part_of, targets) else NOBODY
            views.append(_view(target, window.overlap, window.rim, window.substance, part_of, heights))
    return views
