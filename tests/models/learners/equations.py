"""Equations 4 to 6 and Algorithm 2 of Zeng and Chen, in plain numpy and with the paper's own constants."""

import numpy as np

T1, T2, C, R, ALPHA = 20, 200, 2, 2000, 0.3


def mu(n):
    return np.select([n <= T1, n <= T2], [0.0, C * (n - T1) / (T2 - T1)], C + (n - T2) / R)


def cosine(weights, field):
    weights, field = weights.astype(float), field.astype(float)
    return weights @ field / np.maximum(np.linalg.norm(weights, axis=1) * np.linalg.norm(field), 1e-12)


def pre_response(weights, field, top_down, alpha):
    return np.clip((1 - alpha) * cosine(weights, field) + alpha * top_down, 0, 1)


def hits(winners, neurons, columns, neighbour_share):
    places = np.stack(np.divmod(np.arange(neurons), columns), axis=1)
    steps = np.abs(places[:, None] - places[winners]).sum(axis=2).min(axis=1)
    return np.select([steps == 0, steps == 1], [1.0, neighbour_share])


def updated(weights, ages, field, responses, hit):
    ages = ages + hit
    phi = (hit * (1 + mu(ages)) / np.maximum(ages, 1e-12))[:, None]
    return (1 - phi) * weights + phi * np.outer(responses, field), ages


def in_place(weights, ages, field, top_down, alpha, top_k, columns, neighbour_share):
    """The new weights and ages, and the layer's responses."""
    responses = pre_response(weights, field, top_down, alpha)
    hit = hits(np.argsort(-responses, kind="stable")[:top_k], len(weights), columns, neighbour_share)
    return *updated(weights, ages, field, responses, hit), responses * hit
