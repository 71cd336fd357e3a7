"""Has a tentative track shown itself to be a target? Flicker and ghosts stay where they are, so it must travel."""

import math

import numpy as np

from hebbtrack_models.arrays import Record, Records, kernel
from hebbtrack_models.views import LEAST_INSIDE, SMALL_SHARE, WELL_INSIDE
from hebbtrack_models.windows import NOBODY
from hebbtrack_workers.association import bodies

CONFIRM_S = 0.25
CONFIRM_TRAVEL, LEAST_TRAVEL_PX, MAX_TRAVEL_PX = 0.2, 6.0, 15.0  # the first in its own heights
# Someone who walks towards the camera hardly travels, but goes on having a person's size.
STEADY_S, STEADY_TRAVEL, STEADY_SIZE = 0.8, 0.06, 0.2
TINY_PX, TINY_S, TINY_TRAVEL_PX = 24.0, 0.7, 9.0  # noise and weather make many small blobs, but few that last


@kernel
def is_earned(body: Record, steps: Records, view: Record, entered: bool) -> bool:
    """`entered` means that it was first seen at the edge of the frame."""
    if view.vouched:
        return bool(view.support > 0 and view.inside >= LEAST_INSIDE)
    whole = view.support > 0 and view.inside >= WELL_INSIDE and view.part_of == NOBODY and not view.driving_off
    least_s = TINY_S if max(view.width, view.height) < TINY_PX else CONFIRM_S
    if not (whole and bodies.is_real(body) and body.seen_s > least_s):
        return False
    return _travel(steps[0], steps[-1], entered) >= _needed_travel(body, steps, view)


@kernel
def _travel(first: Record, last: Record, entered: bool) -> float:
    # A blob that only grows or shrinks moves its centre by half of that. At the edge, growing is how things come in.
    wider, taller = last.width - first.width, last.height - first.height
    across = abs(last.x - first.x) - (0.0 if entered and wider > 0 else abs(wider) / 2)
    down = abs(last.y - first.y) - (0.0 if entered and taller > 0 else abs(taller) / 2)
    return math.hypot(max(across, 0.0), max(down, 0.0))


@kernel
def _needed_travel(body: Record, steps: Records, view: Record) -> float:
    person_sized = view.upright and abs(view.height - view.usual_height) < STEADY_SIZE * view.height
    if person_sized and body.seen_s > STEADY_S:
        return float(max(STEADY_TRAVEL * view.height, LEAST_TRAVEL_PX / 2))
    size = max(view.height, view.width)
    small = size < SMALL_SHARE * view.usual_height
    if size < TINY_PX:
        return float(max(TINY_TRAVEL_PX, view.usual_height * small)) if _is_steady(steps) else math.inf
    return float(view.usual_height if small else min(max(CONFIRM_TRAVEL * view.height, LEAST_TRAVEL_PX), MAX_TRAVEL_PX))


@kernel
def _is_steady(steps: Records) -> bool:
    """Whether it has glided along. Flicker hops from one scrap to the next."""
    places, count = np.empty(len(steps), np.complex128), 0
    for step in steps:
        places[count] = complex(step.x, step.y)
        count += step.weight > 0
    shortest = math.inf
    for quarter in range(4):
        leg = places[round((quarter + 1) * (count - 1) / 4)] - places[round(quarter * (count - 1) / 4)]
        shortest = min(shortest, abs(leg))
    return bool(shortest > abs(places[count - 1] - places[0]) / 10)
