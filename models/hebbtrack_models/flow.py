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

    tails, heads, unit_costs, supplies, pairs = _network(costs, miss_costs, birth_costs)
    flow = SimpleMinCostFlow()
    arcs = flow.add_arcs_with_capacity_and_unit_cost(tails, heads, np.ones(len(tails), np.int64), unit_costs)
    flow.set_nodes_supplies(np.arange(len(supplies), dtype=np.int32), supplies)
    if (status := flow.solve()) != flow.OPTIMAL:
        raise ArithmeticError(f"the association flow has no solution: {status}")
    used = flow.flows(arcs[:pairs]).nonzero()
    return tails[used], heads[used] - len(costs)


@kernel
def _network(
    costs: Doubles, miss_costs: Doubles, birth_costs: Doubles
) -> tuple[Integers, Integers, Integers, Integers, int]:
    """The arcs' tails, heads and costs, the nodes' supplies, and how many of the first arcs join a row to a column.

    The nodes are the rows, the columns and the sink. A pair that is no cheaper than a miss and a birth gets no arc.
    """
    rows, columns = costs.shape
    sink, count = rows + columns, 0
    arcs = np.empty((3, costs.size + sink), np.int64)
    for row in range(rows):
        for column in range(columns):
            refunded = costs[row, column] - birth_costs[column]
            if refunded < miss_costs[row]:
                arcs[0, count], arcs[1, count], arcs[2, count] = row, rows + column, round(COST_UNITS * refunded)
                count += 1
    supplies = np.zeros(sink + 1, np.int64)
    supplies[:rows], supplies[sink] = 1, -rows
    for node in range(sink):
        cost = round(COST_UNITS * miss_costs[node]) if node < rows else 0
        arcs[0, count + node], arcs[1, count + node], arcs[2, count + node] = node, sink, cost
    return arcs[0, : count + sink], arcs[1, : count + sink], arcs[2, : count + sink], supplies, count
