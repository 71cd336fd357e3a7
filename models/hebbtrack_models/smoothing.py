"""Fill the gaps of a path and smooth it, with the benefit of hindsight."""

import numpy as np

from hebbtrack_models.arrays import Doubles, kernel

POSITION_S = 0.3  # evens out the sway of a stride, and keeps a turn
SIZE_S = 0.7
GAP_WEIGHT = 0.1


@kernel
def smooth(times_s: Doubles, boxes: Doubles, weights: Doubles) -> Doubles:
    """A local straight-line fit to `boxes` (n x 4), under a Gaussian in time.

    Boxes of weight 0 between two sightings are first put on the line between them.
    """
    seen = np.nonzero(weights)[0]
    filled = boxes.copy()
    if len(seen):
        inner = slice(seen[0], seen[-1] + 1)
        for column in range(4):
            filled[inner, column] = np.interp(times_s[inner], times_s[seen], boxes[seen, column])
    result = np.empty_like(filled)
    for first, spread_s in ((0, POSITION_S), (2, SIZE_S)):
        starts = np.searchsorted(times_s, times_s - 2.5 * spread_s)
        ends = np.searchsorted(times_s, times_s + 2.5 * spread_s)
        for i in range(len(times_s)):
            s0 = s1 = s2 = a0 = a1 = b0 = b1 = 0.0
            for j in range(starts[i], ends[i]):
                dt = times_s[j] - times_s[i]
                w = max(weights[j], GAP_WEIGHT) * np.exp(-0.5 * (dt / spread_s) ** 2)
                s0, s1, s2 = s0 + w, s1 + w * dt, s2 + w * (dt * dt + 1e-6)
                a0, a1 = a0 + w * filled[j, first], a1 + w * dt * filled[j, first]
                b0, b1 = b0 + w * filled[j, first + 1], b1 + w * dt * filled[j, first + 1]
            result[i, first] = (s2 * a0 - s1 * a1) / (s0 * s2 - s1 * s1)
            result[i, first + 1] = (s2 * b0 - s1 * b1) / (s0 * s2 - s1 * s1)
    return result
