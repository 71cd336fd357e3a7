import itertools

import numpy as np
import pytest

from hebbtrack_models import flow


def total(costs, misses, births, rows, columns):
    return costs[rows, columns].sum() + np.delete(misses, rows).sum() + np.delete(births, columns).sum()


def least_total(costs, misses, births):
    """Equations 1 and 2, by trying every matching."""
    return min(
        total(costs, misses, births, list(rows), list(columns))
        for count in range(min(costs.shape) + 1)
        for rows in itertools.combinations(range(len(misses)), count)
        for columns in itertools.permutations(range(len(births)), count)
    )


@pytest.mark.parametrize("forbidden", [0.0, 0.4, 1.0])
@pytest.mark.parametrize("ties", [False, True])
def test_the_flow_agrees_with_brute_force(forbidden, ties):
    random = np.random.default_rng(0)
    for shape in list(itertools.product(range(5), repeat=2)) * 4:
        costs, misses, births = (random.uniform(-1, 3, size) for size in (shape, *shape))
        if ties:
            costs, misses, births = costs.round(), misses.round(), births.round()
        costs[random.random(shape) < forbidden] = np.inf
        rows, columns = flow.assign(costs, misses, births)
        assert len(set(rows)) == len(rows) == len(set(columns)) == len(columns)
        least = least_total(costs, misses, births)
        assert total(costs, misses, births, rows, columns) == pytest.approx(least, abs=8 / flow.COST_UNITS)


def test_the_cheapest_pair_is_given_up_for_a_cheaper_whole():
    rows, columns = flow.assign(np.array([[1.0, 2.0], [2.0, np.inf]]), np.full(2, 5.0), np.full(2, 5.0))
    assert (rows.tolist(), columns.tolist()) == ([0, 1], [1, 0])
