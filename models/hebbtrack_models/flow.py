"""Equations 1 and 2 of Zeng and Chen, solved as a minimum-cost flow."""

import numpy as np
from ortools.graph.python.min_cost_flow import SimpleMinCostFlow

from hebbtrack_models.arrays import Doubles, Integers, kernel

COST_UNITS = 10_000  # the solver takes integers


@kernel
def _first_choices(costs: Doubles, miss_costs: Doubles, birth_costs: Doubles) -> tuple[Integers, Integers, bool]:
    """Each row's cheapest arc, and whether two want one column. If none do, that is the optimum."""
    choices, taken, contested = np.full(len(costs), -1), np.zeros(len(birth_costs), np.bool_), False
    for row in range(len(costs)):
        least = miss_costs[row]
        for column in range(len(birth_costs)):
            if costs[row, column] - birth_costs[column] < least:
                least, choices[row] = costs[row, column] - birth_costs[column], column
        if choices[row] >= 0:
            contested |= bool(taken[choices[row]])
            taken[choices[row]] = True
    rows = np.nonzero(choices >= 0)[0]
    return rows, choices[rows], contested


def assign(costs: Doubles, miss_costs: Doubles, birth_costs: Doubles) -> tuple[Integers, Integers]:
    """Match rows (tracks) to columns (windows), each at most once, at the least total cost. Returns the pairs' indices.

    A row left alone costs its `miss_costs` and a column its `birth_costs`. An infinite cost forbids a pair.

    Each row supplies one unit, which flows through a column, or through its miss arc straight to the sink. A column
    that gets none is a birth; charging every column for that up front, and refunding it on a match, saves those arcs.
    """
    rows, columns, contested = _first_choices(costs, miss_costs, birth_costs)
    if not contested:
        return rows, columns

    refunded = costs - birth_costs
    rows, columns = np.nonzero(refunded < miss_costs[:, None])
    row_count, column_count = costs.shape
    sink = row_count + column_count
    flow = SimpleMinCostFlow()
    arcs = flow.add_arcs_with_capacity_and_unit_cost(
        np.concatenate([rows, np.arange(sink)]),
        np.concatenate([row_count + columns, np.full(sink, sink)]),
        np.ones(len(rows) + sink, np.int64),
        np.rint(COST_UNITS * np.concatenate([refunded[rows, columns], miss_costs, np.zeros(column_count)])).astype(int),
    )
    flow.set_nodes_supplies(np.append(np.arange(row_count), sink), np.append(np.ones(row_count, int), -row_count))
    if (status := flow.solve()) != flow.OPTIMAL:
        raise ArithmeticError(f"the association flow has no solution: {status}")
    used = flow.flows(arcs[: len(rows)]) > 0
    return rows[used], columns[used]
