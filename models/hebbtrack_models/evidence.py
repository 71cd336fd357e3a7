"""Turn a learner's scores into log-likelihood ratios of "this target" against "a stranger".

Scores mean different things on different cameras: in grey, everybody looks alike. So a score is judged by its distance
log(1 - score), on a scale of two numbers that the camera learns: the mean distance of a patch from its own class, and
from the classes of others who were in view at the same time.
"""

import numpy as np

from hebbtrack_models.arrays import Doubles, Integers, Real, Singles, kernel

FIRST_OWN, FIRST_RIVAL = 0.06, 0.4  # 1 - score, in daylight
NEUTRAL_SHARE = 0.55  # of the way from own to rival; past the middle, since a look drifts while its owner is hidden
LEAST_GAP = 1.0  # between own and rival, so that a scene of twins gives weak evidence and not noise
SPAN = 6.0  # from a typical rival to a typical own patch
LIMIT = 4.0
SCALE_MEMORY_S = 20.0


def first_scale() -> Doubles:
    return np.log([FIRST_OWN, FIRST_RIVAL])


@kernel
def _distance(score: Real) -> float:
    return float(np.log(max(1 - score, 1e-3)))


@kernel
def weigh(scores: Singles, scale: Doubles, chosen: Integers, windows: int) -> Singles:
    """A row for each of so many `windows`, from the `scores` of the `chosen` ones. 0 where there is no opinion."""
    own, gap = scale[0], max(scale[1] - scale[0], LEAST_GAP)
    result = np.zeros((windows, scores.shape[1]), np.float32)
    for (row, column), score in np.ndenumerate(scores):
        if score >= 0:
            result[chosen[row], column] = min(
                max(SPAN * (NEUTRAL_SHARE - (_distance(score) - own) / gap), -LIMIT), LIMIT
            )
    return result


@kernel
def calibrate(
    scale: Doubles, scores: Singles, rows: Integers, own_columns: Integers, chosen: Integers, viewed_s: Doubles
) -> None:
    """Learn from those `rows` of the `chosen` windows' scores whose label is known."""
    for i, row in enumerate(rows):
        rate = 1 - np.exp(-viewed_s[chosen[row]] / SCALE_MEMORY_S)
        for column, score in enumerate(scores[row]):
            if score >= 0 and column == own_columns[i]:
                scale[0] += rate * (_distance(score) - scale[0])
            elif score >= 0:
                scale[1] += rate / scores.shape[1] * (_distance(score) - scale[1])
