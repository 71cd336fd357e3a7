"""The recent past of each track, for as long as it may be revised.

A trail is a record of `TRAIL`, and its steps lie on one row of `shelves`. The first step of the whole track stays in
front when other old ones are let go.
"""

import math

import numpy as np

from hebbtrack_models import smoothing
from hebbtrack_models.arrays import Doubles, Record, Records, kernel

REVISABLE_S = 10.0
REWRITTEN_S = smoothing.REACH * smoothing.SIZE_S  # a new sighting moves the smoothed points this far back
GROWTH_S = 2.0  # long enough to average out the bobbing of a stride
MAX_TRIM_S = 1.5  # someone who lingers half out of the frame is there all the same
WHOLE_HEIGHT = 0.7  # of a person's height a moment later

STEP = np.dtype(
    [
        ("offset_s", "f8"),
        ("time", "f8"),
        ("number", "i8"),
        ("x", "f8"),  # a box in working pixels
        ("y", "f8"),
        ("width", "f8"),
        ("height", "f8"),
        ("weight", "f8"),  # how much of the target showed; 0 means that it is predicted
        ("upright", "?"),
        ("inside", "?"),  # nearly all of it is in the frame
    ],
    align=True,
)
TRAIL = np.dtype(
    [
        ("shelf", "i8"),
        ("count", "i8"),
        ("changed_s", "f8"),  # of the oldest step that has changed since the last piece was taken; else infinity
        ("changed_time", "f8"),
        ("gap_from_s", "f8"),  # of the sightings on either side of the last gap
        ("gap_until_s", "f8"),
        ("settled_s", "f8"),
    ],
    align=True,
)


def blank(shelf: int) -> tuple[float, ...]:
    """The fields of a new `TRAIL`."""
    return shelf, 0, math.inf, 0.0, -math.inf, -math.inf, -math.inf


@kernel
def steps_of(trail: Record, shelves: Records) -> Records:
    steps: Records = shelves[trail.shelf, : trail.count]
    return steps


@kernel
def index(steps: Records, offset_s: float) -> int:
    """Of the first step at or after `offset_s`."""
    low, high = 0, len(steps)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if steps[middle].offset_s < offset_s else (low, middle)
    return low


@kernel
def last_seen(steps: Records) -> int:
    last = len(steps) - 1
    while last > 0 and not steps[last].weight:
        last -= 1
    return last


@kernel
def growth(steps: Records) -> float:
    """How fast the box has lately been getting taller, in pixels a second."""
    last = steps[-1]
    earlier = steps[index(steps, last.offset_s - GROWTH_S)]
    return float((last.height - earlier.height) / max(last.offset_s - earlier.offset_s, GROWTH_S / 2))


@kernel
def arrival(steps: Records) -> int:
    """Where the target first showed nearly whole. Before that, a scrap of it may have passed for all."""
    found = last = min(index(steps, steps[0].offset_s + MAX_TRIM_S), len(steps) - 1)
    for i in range(last, -1, -1):
        if not steps[i].inside or (steps[last].upright and steps[i].height < WHOLE_HEIGHT * steps[last].height):
            break
        found = i if steps[i].weight else found
    return found


@kernel
def touch(trail: Record, step: Record) -> None:
    if step.offset_s < trail.changed_s:
        trail.changed_s, trail.changed_time = step.offset_s, step.time


@kernel
def _remove(trail: Record, shelves: Records, start: int, stop: int) -> None:
    steps = steps_of(trail, shelves)
    for i in range(stop, len(steps)):
        steps[i - stop + start] = steps[i]
    trail.count -= stop - start


@kernel
def advance(trail: Record, shelves: Records) -> None:
    """Take in the step that has been put on the shelf after the last."""
    trail.count += 1
    steps = steps_of(trail, shelves)
    step = steps[-1]
    if len(steps) > 1 and step.weight and not steps[-2].weight:
        trail.gap_from_s, trail.gap_until_s = steps[last_seen(steps[:-1])].offset_s, step.offset_s
    if step.offset_s <= trail.gap_until_s + smoothing.COURSE_S:
        touch(trail, steps[index(steps, trail.gap_from_s)])  # its filling depends on how the target goes on
    trail.settled_s = step.offset_s - REVISABLE_S
    touch(trail, step)
    if len(steps) > 3 and steps[1].offset_s < step.offset_s - 2 * REVISABLE_S:
        _remove(trail, shelves, 1, min(index(steps, trail.settled_s - 2 * REWRITTEN_S), len(steps) - 2))


@kernel
def start_at(trail: Record, shelves: Records, first: int) -> None:
    """Only for a track that has not been announced."""
    if first > 0:
        _remove(trail, shelves, 0, first)
        trail.changed_s = math.inf
        touch(trail, shelves[trail.shelf, 0])


@kernel
def trim_end(trail: Record, shelves: Records) -> None:
    """Finish where the target was last seen nearly whole."""
    steps = steps_of(trail, shelves)
    last = last_seen(steps)
    for i in range(last, index(steps, max(steps[last].offset_s - MAX_TRIM_S, trail.settled_s)) - 1, -1):
        if steps[i].weight and steps[i].inside:
            last = i
            break
    trail.count = last + 1
    touch(trail, steps[last])


@kernel
def splice(past: Record, body: Record, shelves: Records, until_s: float, from_s: float) -> float:
    """Exchange the ends of two trails from `from_s` on. `past` counts as unseen from `until_s` to then.

    Both have a step for every frame up to now. Returns the time from which they changed.
    """
    mine, theirs = steps_of(past, shelves), steps_of(body, shelves)
    length = min(len(theirs) - index(theirs, from_s), len(mine))
    cut = min(index(mine, until_s), len(mine) - length)
    touch(past, mine[last_seen(mine[: max(cut, 1)])])
    touch(body, theirs[last_seen(theirs[: max(len(theirs) - length, 1)])])
    for step in mine[cut : len(mine) - length]:
        step.weight = 0.0
    ending = mine[len(mine) - length :].copy()
    for i in range(length):
        mine[i - length], theirs[i - length] = theirs[i - length], ending[i]
    return float(mine[cut].time)


@kernel
def take_change(trail: Record, shelves: Records) -> tuple[float, Records, Doubles]:
    """All that has changed since the last call, but for what is too old to be revised.

    Returns a time, the steps that replace all from then on, and their smoothed boxes.
    """
    steps, changed_s = steps_of(trail, shelves), trail.changed_s
    trail.changed_s = math.inf
    first = index(steps, max(changed_s - REWRITTEN_S, trail.settled_s))
    if first == len(steps):
        return trail.changed_time, steps[:0], np.empty((0, 4))
    seen = last_seen(steps[: index(steps, changed_s - 2 * REWRITTEN_S) + 1])  # a gap is filled from both of its ends
    start = index(steps, steps[seen].offset_s - smoothing.COURSE_S)
    count = len(steps) - start
    offsets_s, boxes, weights, upright = (
        np.empty(count),
        np.empty((count, 4)),
        np.empty(count),
        np.empty(count, np.bool_),
    )
    for i, step in enumerate(steps[start:]):
        offsets_s[i], weights[i], upright[i] = step.offset_s, step.weight, step.upright
        boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3] = step.x, step.y, step.width, step.height
    return steps[first].time, steps[first:], smoothing.smooth(offsets_s, boxes, weights, upright, first - start)
