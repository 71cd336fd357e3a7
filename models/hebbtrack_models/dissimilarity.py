"""Equation 3 of Zeng and Chen: the cost of giving a window to a track."""

import numpy as np

from hebbtrack_models.arrays import Doubles, Records, Singles, kernel
from hebbtrack_models.windows import NOBODY

APPEARANCE_WEIGHT = 3.0  # 1 / sigma_a^2
LOCATION_WEIGHT = 1.0  # 1 / sigma_l^2, with the distance in the prediction's standard deviations
SIZE_SPREAD = 0.25  # of the logarithm of the height
MAX_DISTANCE = 5.0  # standard deviations
MAX_SPREAD = 0.5  # heights: however long a track was hidden, a frame's evidence does not reach further


@kernel
def label_vector(evidence: Singles) -> Doubles:
    """z_a: the probability of each label and, last, of a stranger, from the log-likelihood ratios of the labels."""
    odds = np.ones(len(evidence) + 1)
    odds[:-1] = np.exp(evidence)
    result: Doubles = odds / odds.sum()
    return result


@kernel
def costs(priors: Records, windows: Records, evidence: Singles) -> Doubles:
    """c = |x_a - z_a| / sigma_a^2 + |x_l - z_l| / sigma_l^2, as tracks x windows. `evidence` is windows x tracks.

    x_a is the track's one-hot label, and a location is a box's centre and size. A track always reaches the window that it
    proposed; other pairs that lie too far apart cost infinity.
    """
    result = np.full((len(priors), len(windows)), np.inf)
    for j, window in enumerate(windows):
        labels = label_vector(evidence[j])
        length = (labels**2).sum()
        for i, prior in enumerate(priors):
            across = (window.x - prior.x) / min(prior.spread_x, MAX_SPREAD * max(prior.height, prior.width))
            down = (window.y - prior.y) / min(prior.spread_y, MAX_SPREAD * prior.height / (2 if prior.upright else 1))
            size = np.log(window.height / prior.height) / SIZE_SPREAD
            distance = np.sqrt(across**2 + down**2 + size**2)
            if window.slot != NOBODY and window.slot == prior.slot:
                distance = min(distance, 1.0)
            if distance < MAX_DISTANCE:
                unlike = np.sqrt(max(length - 2 * labels[i] + 1, 0.0))
                result[i, j] = APPEARANCE_WEIGHT * unlike + LOCATION_WEIGHT * distance
    return result
