"""What one frame says of each target, gathered in one compiled pass for the lifecycle's rules."""

from typing import NamedTuple

from hebbtrack_models.arrays import Integers, Record, Records, Singles, kernel
from hebbtrack_models.motion import APART_S
from hebbtrack_models.perspective import height_at
from hebbtrack_models.windows import NOBODY

ENOUGH_HEIGHT = 0.6  # of a person who is cut off by the top or bottom of the frame, as in any close-up
SMALL_SHARE = 0.6  # of a person's height: birds, litter and loose limbs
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
    usual_height: float
    """Of a person at its place; 0 if that is unknown."""


@kernel
def _along(centre: float, length: float, velocity: float, limit: int) -> tuple[float, bool]:
    """On one axis: the share of a box that is in the frame, and whether it is at an edge and not coming in."""
    low, high = centre - length / 2, centre + length / 2
    slow = 0.1 * length
    leaving = (low < EDGE * length and velocity < slow) or (high > limit - EDGE * length and velocity > -slow)
    return (min(high, limit) - max(low, 0.0)) / min(length, limit), leaving


@kernel
def _view(target: Record, overlap: float, rim: float, substance: float, part_of: int, heights: Singles) -> View:
    across, out_across = _along(target.x, target.width, target.velocity[0], heights.shape[1])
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
        (out_across or out_down) and target.covered < 0.3,
        usual_height,
    )


@kernel
def survey(targets: Records, windows: Records, matched: Integers, heights: Singles) -> list[View]:
    views = []
    for target, index in zip(targets, matched):  # noqa: B905 (numba has no `strict`)
        if index < 0:
            views.append(_view(target, 1.0, 0.0, 0.0, NOBODY, heights))
        else:
            window = windows[index]
            views.append(_view(target, window.overlap, window.rim, window.substance, window.part_of, heights))
    return views
