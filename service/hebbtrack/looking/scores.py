"""A file's scores, put on a scale from 0 to 1 in the same order."""

import numpy as np
from numpy.typing import NDArray

NO_SCORE = -1.0  # as MOTChallenge writes it
SURE = 1.0
ROUNDING = 0.01
# Where fewer than this share lie off the scale from 0 to 1, they are slips, and not a sign of another scale.
STRAY_SHARE = 0.02
# Any detector gives some box a half. A best score below this is on a scale of its own, and no percentage.
LEAST_BEST_PERCENT = 50.0
BEST_LOG_ODDS = 6.9  # of 0.999


def on_our_scale(scores: NDArray[np.float64], lines: NDArray[np.float64]) -> tuple[NDArray[np.float64], str | None]:
    """`scores` are NaN where there is none. Also returns what was assumed, if anything. Raises `ValueError`."""
    absent = np.isnan(scores) | ((scores == NO_SCORE) & ~((scores < 0) & (scores != NO_SCORE)).any())
    given = scores[~absent]
    if not len(given) or (given.min() == given.max() and not 0 < given[0] < 1):
        return np.full(len(scores), SURE), None
    stray = (given < 0) | (given > 1 + ROUNDING)
    if 0 < stray.mean() < STRAY_SHARE:
        line, score = lines[~absent][stray][0], given[stray][0]
        raise ValueError(f"line {line:.0f} has the score {score:g}, though nearly all others are from 0 to 1")
    scaled, scale = _scaled(given) if stray.any() else (np.minimum(given, 1), None)
    filled = np.full(len(scores), np.median(scaled))
    filled[~absent] = scaled
    return filled, scale and f"its scores run from {given.min():g} to {given.max():g}, and are taken as {scale}"


def _scaled(scores: NDArray[np.float64]) -> tuple[NDArray[np.float64], str]:
    least, best = scores.min(), scores.max()
    if least >= 0 and LEAST_BEST_PERCENT <= best <= 100:
        return scores / 100, "percentages"
    if best <= 0:
        return np.exp(scores), "logarithms"
    return (1 + np.tanh(BEST_LOG_ODDS / 2 * (scores / best))) / 2, "margins: 0 is an even chance, and the best is sure"
