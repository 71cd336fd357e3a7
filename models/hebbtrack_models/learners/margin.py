"""The dual problem of one two-class linear support vector machine, solved onward from where it stands.

Sample i has a sign y_i and a coefficient c_i = y_i alpha_i, with 0 <= alpha_i <= C and sum(c) = 0. Because the
coefficients add up to 0, -|x_i - x_j|^2 / 2 can stand in for the product x_i.x_j, and the machine's output is
f(x) = b - sum(c_i |x_i - x|^2) / 2. `distances` holds those squares for all samples, and `members` picks the machine's.
"""

import numpy as np

from hebbtrack_models.arrays import Doubles, Integers, Singles, kernel

PENALTY = 1.0  # C, on pixels from 0 to 1: the usual default
TOLERANCE = 0.01  # on the Karush-Kuhn-Tucker conditions, where the margin is 1
NEAR_MARGIN = 0.1  # samples this close are likely to become support vectors, so they join the working set at once


@kernel
def residuals(distances: Singles, members: Integers, signs: Doubles, coefficients: Doubles) -> Doubles:
    """y_i - (f(x_i) - b): the bias that would put each sample on its margin."""
    result = signs.copy()
    for support in np.flatnonzero(coefficients):
        from_support, half = distances[members[support]], coefficients[support] / 2
        for i in range(len(members)):
            result[i] += half * from_support[members[i]]
    return result


@kernel
def _can_rise(sign: float, coefficient: float) -> bool:
    return coefficient < max(sign, 0.0) * PENALTY


@kernel
def _worst_pair(signs: Doubles, coefficients: Doubles, wanted: Doubles) -> tuple[int, int]:
    """Who wants the highest bias and can rise, and who the lowest and can fall. At the optimum the two agree."""
    rising, falling, highest, lowest = 0, 0, -np.inf, np.inf
    for i in range(len(signs)):
        if wanted[i] > highest and _can_rise(signs[i], coefficients[i]):
            rising, highest = i, wanted[i]
        if wanted[i] < lowest and _can_rise(-signs[i], -coefficients[i]):
            falling, lowest = i, wanted[i]
    return rising, falling


@kernel
def _optimise_pairs(distances: Singles, signs: Doubles, coefficients: Doubles, wanted: Doubles, steps: int) -> int:
    """Sequential minimal optimisation, with Fan, Chen and Lin's second-order choice. Returns the steps it took."""
    for taken in range(steps):
        rising, falling = _worst_pair(signs, coefficients, wanted)
        if wanted[rising] - wanted[falling] <= TOLERANCE / 2:
            return taken
        best = 0.0
        for i in range(len(signs)):
            gain = max(wanted[rising] - wanted[i], 0.0) ** 2 / (distances[rising, i] + 1e-9)
            if gain > best and _can_rise(-signs[i], -coefficients[i]):
                falling, best = i, gain
        ceiling, floor = max(signs[rising], 0.0) * PENALTY, min(signs[falling], 0.0) * PENALTY
        ideal = (wanted[rising] - wanted[falling]) / (distances[rising, falling] + 1e-9)
        step = min(ideal, ceiling - coefficients[rising], coefficients[falling] - floor)
        coefficients[rising] = min(coefficients[rising] + step, ceiling)
        coefficients[falling] = max(coefficients[falling] - step, floor)
        for i in range(len(signs)):
            wanted[i] += step / 2 * (distances[rising, i] - distances[falling, i])
    return steps


@kernel
def settle(
    distances: Singles, members: Integers, signs: Doubles, coefficients: Doubles, bias: float, work: int
) -> float:
    """Move `coefficients` until every sample meets the conditions again, and return the new bias.

    `work` bounds the distances that are read. If it runs out, the coefficients are still feasible, and better.
    """
    while True:
        wanted = residuals(distances, members, signs, coefficients)
        rising, falling = _worst_pair(signs, coefficients, wanted)
        if wanted[rising] - wanted[falling] <= TOLERANCE or work <= 0:
            return float(wanted[rising] + wanted[falling]) / 2
        working = (coefficients != 0) | (signs * (wanted - bias) > -NEAR_MARGIN)
        working[rising] = working[falling] = True
        chosen = np.flatnonzero(working)
        rows, moved, moved_wanted = members[chosen], coefficients[chosen], wanted[chosen]
        among = np.empty((len(rows), len(rows)), np.float32)
        for i, row in enumerate(rows):
            for j in range(len(rows)):
                among[i, j] = distances[row, rows[j]]
        steps = _optimise_pairs(among, signs[chosen], moved, moved_wanted, work // len(rows) + 1)
        coefficients[chosen] = moved
        rising, falling = _worst_pair(signs[chosen], moved, moved_wanted)
        bias = (moved_wanted[rising] + moved_wanted[falling]) / 2
        work -= len(rows) * (steps + len(members))
