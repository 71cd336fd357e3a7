"""Equation 3 of Zeng and Chen: the cost of giving a window to a track."""

import numpy as np

from hebbtrack_models.arrays import Doubles, Record, Records, Singles, kernel
from hebbtrack_models.windows import NOBODY

APPEARANCE_WEIGHT = 3.0  # 1 / sigma_a^2
LOCATION_WEIGHT = 1.0  # 1 / sigma_l^2, with the distance in the prediction's standard deviations
SIZE_SPREAD = 0.25  # of the logarithm of the height
MAX_DISTANCE = 5.0
MAX_RESIZE = 1.6  # a person does not become a scrap, such as the foot of another who comes out from behind a post
MAX_SPREAD = 0.5  # of its size: however long a track was hidden, one frame's evidence does not reach further
OWN_DISTANCE = 1.0  # at most, to the window that a track proposed: the fit has already weighed how far that is

MISS_COST = BIRTH_COST = 3.5
ORPHAN_COST = 7.0  # for a fitted window that goes to no track; it starts none either
TENTATIVE_COST = 0.5  # a newcomer is likelier to be a known track's than a tentative one's


@kernel
def label_vector(evidence: Singles) -> Doubles:
    """z_a: the probability of each label and, last, of a stranger, from the log-likelihood ratios of the labels."""
    odds = np.ones(len(evidence) + 1)
    total = 1.0
    for label, value in enumerate(evidence):
        odds[label] = np.exp(value)
        total += odds[label]
    odds /= total
    return odds


@kernel
def distance(prior: Record, window: Record) -> float:
    """|x_l - z_l|, where a location is a box's centre and size."""
    across = (window.x - prior.x) / min(prior.spread_x, MAX_SPREAD * max(prior.height, prior.width))
    down = (window.y - prior.y) / min(prior.spread_y, MAX_SPREAD * prior.height / (2 if prior.upright else 1))
    size = np.log(window.height / prior.height) / SIZE_SPREAD
    return float(np.sqrt(across**2 + down**2 + size**2))


@kernel
def arcs(priors: Records, windows: Records, evidence: Singles) -> tuple[Doubles, Doubles, Doubles]:
    """The costs of the flow: of each pair (tracks x windows), of each miss and of each birth.

    A pair costs |x_a - z_a| / sigma_a^2 + |x_l - z_l| / sigma_l^2, where x_a is the track's one-hot label, or infinity
    if it is out of reach. `evidence` is windows x tracks.
    """
    costs = np.full((len(priors), len(windows)), np.inf)
    births = np.empty(len(windows))
    for j, window in enumerate(windows):
        births[j] = BIRTH_COST if window.slot == NOBODY else ORPHAN_COST
        labels, squared = label_vector(evidence[j]), 0.0
        for share in labels:
            squared += share * share
        for i, prior in enumerate(priors):
            if window.slot != prior.slot and abs(window.x - prior.x) >= MAX_DISTANCE * prior.spread_x:
                continue
            apart = distance(prior, window)
            if window.slot == prior.slot:
                apart = min(apart, OWN_DISTANCE)
            sized = not prior.upright or 1 / MAX_RESIZE < window.height / prior.height < MAX_RESIZE
            if apart < MAX_DISTANCE and (sized if prior.confirmed else window.slot == NOBODY):
                unlike = np.sqrt(max(squared - 2 * labels[i] + 1, 0.0))
                costs[i, j] = (
                    APPEARANCE_WEIGHT * unlike + LOCATION_WEIGHT * apart + TENTATIVE_COST * (not prior.confirmed)
                )
    return costs, np.full(len(priors), MISS_COST), births
