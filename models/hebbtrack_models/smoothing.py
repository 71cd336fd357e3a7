"""Fill the gaps of a path and smooth it, with the benefit of hindsight."""

import numpy as np

from hebbtrack_models.arrays import Doubles, Flags, kernel, upto

POSITION_S, SIZE_S = 0.45, 1.0  # for people: evens out the sway of a stride, and keeps a turn
OTHER_S = 0.1  # a vehicle does not sway, and its box changes fast
REACH = 2.5  # spreads
GAP_WEIGHT = 0.1
CARRY_S = 0.6  # for about this long, someone who goes out of sight walks on as they did
COURSE_S = 0.8
LEAST_SIZE_PX = 1.0  # a line through a size that jumps can end below zero


@kernel
def _velocity(times_s: Doubles, values: Doubles, weights: Doubles, at: int, direction: int) -> float:
    """The weighted slope of the sightings on one side of `at`."""
    s0 = s1 = s2 = v0 = v1 = 0.0
    i = at
    while 0 <= i < len(times_s) and abs(times_s[i] - times_s[at]) <= COURSE_S:
        dt, w = times_s[i] - times_s[at], weights[i] ** 2
        s0, s1, s2, v0, v1 = s0 + w, s1 + w * dt, s2 + w * dt * dt, v0 + w * values[i], v1 + w * dt * values[i]
        i += direction
    return float((s0 * v1 - s1 * v0) / (s0 * s2 - s1 * s1 + 1e-3 * s0 * s0))


@kernel
def fill(times_s: Doubles, boxes: Doubles, weights: Doubles) -> Doubles:
    """Replace the boxes of weight 0 between two sightings.

    They lie on the straight line, bent so as to leave and arrive at the speeds that were seen. So someone who pauses
    behind a post is put behind it, and not on a slow glide from one side to the other.
    """
    filled = boxes.copy()
    last = -1
    for i in range(len(times_s)):
        if weights[i] == 0:
            continue
        for column in range(4 if 0 <= last < i - 1 else 0):
            gap_s = times_s[i] - times_s[last]
            mean = (boxes[i, column] - boxes[last, column]) / gap_s
            leaving = _velocity(times_s, boxes[:, column], weights, last, -1) - mean if column < 2 else 0.0
            arriving = _velocity(times_s, boxes[:, column], weights, i, 1) - mean if column < 2 else 0.0
            for j in range(last + 1, i):
                after_s, before_s = times_s[j] - times_s[last], times_s[i] - times_s[j]
                bend = leaving * _carried(after_s) * before_s**2 - arriving * _carried(before_s) * after_s**2
                filled[j, column] = boxes[last, column] + mean * after_s + bend / (after_s**2 + before_s**2)
        last = i
    return filled


@kernel
def _carried(time_s: float) -> float:
    return float(CARRY_S * (1 - np.exp(-time_s / CARRY_S)))


@kernel
def _bell(spreads: float) -> float:
    """Within a hundredth of exp(-spreads^2 / 2), by a few products that vectorise."""
    return (1 - spreads * spreads / 64) ** 32


@kernel
def smooth(times_s: Doubles, boxes: Doubles, weights: Doubles, upright: Flags, first: int) -> Doubles:
    """For the steps from `first` on, a local straight-line fit to `boxes` (n x 4), once their gaps are filled."""
    filled = fill(times_s, boxes, weights).T.copy()
    result = np.empty((len(times_s) - first, 4))
    for a, person_s in ((0, POSITION_S), (2, SIZE_S)):
        for i in range(first, len(times_s)):
            spread_s = person_s if upright[i] else OTHER_S
            start, stop = i, i + 1
            while start > 0 and times_s[i] - times_s[start - 1] <= REACH * spread_s:
                start -= 1
            while stop < len(times_s) and times_s[stop] - times_s[i] <= REACH * spread_s:
                stop += 1
            s0 = s1 = s2 = a0 = a1 = b0 = b1 = 0.0
            for j in upto(start, stop):
                dt = times_s[j] - times_s[i]
                w = max(weights[j], GAP_WEIGHT) * _bell(dt / spread_s)
                s0, s1, s2 = s0 + w, s1 + w * dt, s2 + w * (dt * dt + 1e-6)
                a0, a1 = a0 + w * filled[a, j], a1 + w * dt * filled[a, j]
                b0, b1 = b0 + w * filled[a + 1, j], b1 + w * dt * filled[a + 1, j]
            result[i - first, a] = (s2 * a0 - s1 * a1) / (s0 * s2 - s1 * s1)
            result[i - first, a + 1] = (s2 * b0 - s1 * b1) / (s0 * s2 - s1 * s1)
    result[:, 2:] = np.maximum(result[:, 2:], LEAST_SIZE_PX)
    return result
