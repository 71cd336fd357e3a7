"""Turn a learner's scores into log-likelihood ratios of "this target" against "a stranger".

Scores mean different things on different cameras: in grey, everybody looks alike. So a score is judged by its distance
log(1 - score), on a scale of two numbers that the camera learns: the mean distance of a patch from its own class, and
from the classes of others who were in view at the same time.
"""

import numpy as np

from hebbtrack_models.arrays import Doubles, Flags, Real, Singles, kernel

FIRST_OWN, FIRST_RIVAL = 0.06, 0.4  # 1 - score, in daylight
NEUTRAL_SHARE = 0.55  # of the way from own to rival; past the middle, since a look drifts while its owner is hidden
LEAST_GAP = 1.0  # between own and rival, so that a scene of twins gives weak evidence and not noise
SPAN = 6.0  # from a typical rival to a typical own patch
LIMIT = 4.0


def first_scale() -> Doubles:
    return np.log([FIRST_OWN, FIRST_RIVAL])


@kernel
def _distance(score: Real) -> float:
    return float(np.log(max(1 - score, 1e-3)))


@kernel
def weigh(scores: Singles, scale: Doubles) -> Singles:
    """0 where the learner has no opinion."""
    own, gap = scale[0], max(scale[1] - scale[0], LEAST_GAP)
    result = np.zeros_like(scores)
    for index, score in np.ndenumerate(scores):
        if score >= 0:
            result[index] = min(max(SPAN * (NEUTRAL_SHARE - (_distance(score) - own) / gap), -LIMIT), LIMIT)
    return result


@kernel
def calibrate(scale: Doubles, scores: Singles, own: Flags, rate: float) -> None:
    """Learn from the scores (patches x labels) of patches whose label is known."""
    for index, score in np.ndenumerate(scores):
        if score >= 0 and own[index]:
            scale[0] += rate * (_distance(score) - scale[0])
        elif score >= 0:
            scale[1] += rate / scores.shape[1] * (_distance(score) - scale[1])
