"""In-place learning: Algorithm 2 of Zeng and Chen, the one rule by which every layer of the network learns.

A layer is `weights` (neurons x inputs) and `ages` (neurons). Its neurons lie on a sheet, row by row.
"""

import numpy as np

from hebbtrack_models.arrays import Integers, Singles, kernel

# The paper's t1, t2, c and r.
AMNESIA_START = 20.0
AMNESIA_PLATEAU = 200.0
AMNESIA_HEIGHT = 2.0
AMNESIA_SLOPE_HITS = 2000.0


@kernel
def amnesia(age: float) -> float:
    """Equation 5: mu(n) is 0 up to t1, rises to c at t2, and by 1 in every r hits from there."""
    if age <= AMNESIA_START:
        return 0.0
    if age <= AMNESIA_PLATEAU:
        return AMNESIA_HEIGHT * (age - AMNESIA_START) / (AMNESIA_PLATEAU - AMNESIA_START)
    return AMNESIA_HEIGHT + (age - AMNESIA_PLATEAU) / AMNESIA_SLOPE_HITS


@kernel
def cosines(weights: Singles, field: Singles) -> Singles:
    """w.x / (|w| |x|) for each neuron; 0 for one that has learned nothing."""
    result = np.empty(len(weights), np.float32)
    field_energy = np.float32(0)
    for i in range(len(field)):
        field_energy += field[i] * field[i]
    for neuron in range(len(weights)):
        product = energy = np.float32(0)
        for i in range(len(field)):
            product += weights[neuron, i] * field[i]
            energy += weights[neuron, i] * weights[neuron, i]
        result[neuron] = product / np.sqrt(energy * field_energy + 1e-20)
    return result


@kernel
def pre_responses(weights: Singles, field: Singles, top_down: Singles, alpha: float) -> Singles:
    """Equation 4: g((1 - alpha) cos(w_b, x) + alpha cos(w_t, z)), where g clips to [0, 1].

    `top_down` is each neuron's cos(w_t, z).
    """
    result = cosines(weights, field)
    for neuron in range(len(result)):
        result[neuron] = min(max((1 - alpha) * result[neuron] + alpha * top_down[neuron], 0.0), 1.0)
    return result


@kernel
def winners(responses: Singles, count: int) -> Integers:
    """Lateral inhibition: the `count` neurons that respond most, strongest first."""
    chosen = np.empty(count, np.int64)
    left = responses.copy()
    for rank in range(count):
        chosen[rank] = np.argmax(left)
        left[chosen[rank]] = -2.0
    return chosen


@kernel
def excitations(chosen: Integers, neurons: int, columns: int, neighbour_share: float) -> Singles:
    """Lateral excitation: a winner scores a whole hit, and the four neurons beside it `neighbour_share` of one."""
    hits = np.zeros(neurons, np.float32)
    for winner in chosen:
        for neuron in range(neurons):
            steps = abs(neuron // columns - winner // columns) + abs(neuron % columns - winner % columns)
            if steps <= 1:
                hits[neuron] = max(hits[neuron], neighbour_share if steps else 1.0)
    return hits


@kernel
def update(weights: Singles, ages: Singles, field: Singles, responses: Singles, hits: Singles) -> None:
    """Equation 6: w <- (1 - phi) w + phi x y, with phi = hit (1 + mu(n)) / n, for the neurons that were hit."""
    for neuron in range(len(weights)):
        if hits[neuron] > 0:
            ages[neuron] += hits[neuron]
            rate = hits[neuron] * (1 + amnesia(ages[neuron])) / ages[neuron]
            kept, gained = np.float32(1 - rate), np.float32(rate * responses[neuron])
            for i in range(len(field)):
                weights[neuron, i] = kept * weights[neuron, i] + gained * field[i]


@kernel
def learn(
    weights: Singles,
    ages: Singles,
    field: Singles,
    top_down: Singles,
    alpha: float,
    top_k: int,
    columns: int,
    neighbour_share: float,
) -> Singles:
    """Algorithm 2: respond, compete, update. Returns the layer's responses, which are 0 where inhibited."""
    responses = pre_responses(weights, field, top_down, alpha)
    hits = excitations(winners(responses, top_k), len(weights), columns, neighbour_share)
    update(weights, ages, field, responses, hits)
    return responses * hits


@kernel
def mature(weights: Singles, ages: Singles, fields: Singles, columns: int, neighbour_share: float) -> None:
    """Algorithm 1, lines 1 to 7: learn `fields` (samples x inputs) in turn, with no supervision."""
    silence = np.zeros(len(weights), np.float32)
    for sample in range(len(fields)):
        learn(weights, ages, fields[sample], silence, 0.0, 1, columns, neighbour_share)


@kernel
def develop(fields: Singles, neurons: int, columns: int, neighbour_share: float) -> Singles:
    """Grow features from `fields`. Each neuron starts as one of the first of them."""
    weights = fields[:neurons].copy()
    mature(weights, np.ones(neurons, np.float32), fields[neurons:], columns, neighbour_share)
    return weights
