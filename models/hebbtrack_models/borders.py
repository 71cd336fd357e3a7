"""Where a target's foot point is with respect to a line, a polygon and the edge of the frame.

All is in fractions of the frame. Round the foot point lies a dead band, an ellipse that is as wide as the target's box
and a quarter as tall. Distances are measured in its radii, so neither the frame's aspect nor perspective matters.
"""

import math
from typing import NamedTuple

from hebbtrack_models.arrays import Doubles, kernel

# Of the box's width and height. For a person, each is about 30 cm of ground: more than a sway or a shuffle.
BAND_ACROSS, BAND_DOWN = 0.5, 0.125
LEAST_BAND = 1e-3  # a box may be cut to nothing by the frame's edge
# What is drawn this near to the frame's edge is meant to reach it. Feet that are cut off stay just inside of that.
RIM = 0.01
FOOT_RIM = 1.01 * RIM


class Foot(NamedTuple):
    x: float
    y: float
    across: float
    down: float
    """The radii of its dead band."""


@kernel
def foot_of(box: Doubles) -> Foot:
    x, y = box[0] + box[2] / 2, box[1] + box[3]
    across, down = max(BAND_ACROSS * box[2], LEAST_BAND), max(BAND_DOWN * box[3], LEAST_BAND)
    return Foot(min(max(x, FOOT_RIM), 1 - FOOT_RIM), min(max(y, FOOT_RIM), 1 - FOOT_RIM), across, down)


@kernel
def beyond_the_edge(box: Doubles) -> Foot:
    """Where a target that appears or vanishes in `box` is when out of sight. Away from the edge, just there."""
    x, y, across, down = foot_of(box)
    left, right, top, bottom = box[0], 1 - box[0] - box[2], box[1], 1 - box[1] - box[3]
    if min(left, right) < across:
        return Foot(-RIM if left < right else 1 + RIM, y, across, down)
    if min(top, bottom) < down:
        return Foot(x, -RIM if top < bottom else 1 + RIM, across, down)
    return Foot(x, y, across, down)


@kernel
def offset(foot: Foot, ends: Doubles) -> float:
    """From the endless line through `ends`, in its lengths; positive on the right of one drawn from top to bottom."""
    return float((ends[1, 1] - ends[0, 1]) * (foot.x - ends[0, 0]) - (ends[1, 0] - ends[0, 0]) * (foot.y - ends[0, 1]))


@kernel
def band(foot: Foot, ends: Doubles) -> float:
    """The `offset` at which the dead band is just clear of the line."""
    return math.sqrt(((ends[1, 1] - ends[0, 1]) * foot.across) ** 2 + ((ends[1, 0] - ends[0, 0]) * foot.down) ** 2)


@kernel
def passage(before: Foot, after: Foot, ends: Doubles) -> float:
    """How far along the step from `before` to `after` it passes between `ends`, from 0 to 1. Otherwise -1."""
    first, second = offset(before, ends), offset(after, ends)
    if (first > 0) == (second > 0):
        return -1.0
    share = first / (first - second)
    x, y = before.x + share * (after.x - before.x), before.y + share * (after.y - before.y)
    between = (x - ends[0, 0]) * (x - ends[1, 0]) + (y - ends[0, 1]) * (y - ends[1, 1]) <= 0
    return share if between else -1.0


@kernel
def depth(foot: Foot, corners: Doubles) -> float:
    """How far inside the polygon it is, in radii; negative outside. A side along the frame's edge is no border."""
    inside, nearest = False, 1e12
    for i in range(len(corners)):
        ax, ay, bx, by = corners[i - 1, 0], corners[i - 1, 1], corners[i, 0], corners[i, 1]
        if (ay > foot.y) != (by > foot.y) and foot.x < ax + (foot.y - ay) * (bx - ax) / (by - ay):
            inside = not inside
        if min(max(ax, bx), max(ay, by)) <= RIM or max(min(ax, bx), min(ay, by)) >= 1 - RIM:
            continue
        x, y = (foot.x - ax) / foot.across, (foot.y - ay) / foot.down
        dx, dy = (bx - ax) / foot.across, (by - ay) / foot.down
        along = min(max((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-12), 0.0), 1.0)
        nearest = min(nearest, (x - along * dx) ** 2 + (y - along * dy) ** 2)
    return math.sqrt(nearest) if inside else -math.sqrt(nearest)


@kernel
def girth(foot: Foot, corners: Doubles) -> float:
    """The polygon's area over its perimeter, in radii: half the width of a strip, a quarter of that of a square."""
    twice_area = perimeter = 0.0
    for i in range(len(corners)):
        ax, ay = corners[i - 1, 0] / foot.across, corners[i - 1, 1] / foot.down
        bx, by = corners[i, 0] / foot.across, corners[i, 1] / foot.down
        twice_area += ax * by - bx * ay
        perimeter += math.sqrt((bx - ax) ** 2 + (by - ay) ** 2)
    return abs(twice_area) / 2 / perimeter
