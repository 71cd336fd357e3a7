"""Layer 1 of the paper's own network: local grey features, developed from whitened patches of natural images."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hebbtrack_models.arrays import Bytes, Singles, kernel
from hebbtrack_models.learners import inplace
from hebbtrack_models.patches import PATCH_COLUMNS, PATCH_ROWS

FEATURES = 431
FIELD_PX = 16
STAGGER_PX = 8
POSITIONS = ((PATCH_ROWS - FIELD_PX) // STAGGER_PX + 1) * ((PATCH_COLUMNS - FIELD_PX) // STAGGER_PX + 1)
TOP_K = 91  # the paper's is lost with its figure; 20 to 215 do about as well, on footage outside its experiments
NOISE_SHARE = 0.01  # of the mean variance; whitening would blow up what is fainter, which is grain and compression


def whitening(fields: Singles) -> Singles:
    """The symmetric matrix that takes a field's mean away and evens out the variance of the rest, in pixel space."""
    centring = np.eye(fields.shape[1]) - 1 / fields.shape[1]
    variances, axes = np.linalg.eigh(np.cov(fields @ centring, rowvar=False))
    gains = (variances + NOISE_SHARE * variances.mean()) ** -0.5
    return np.asarray(centring @ (axes * gains) @ axes.T, np.float32)


def develop(batches: Iterable[Singles]) -> Singles:
    """Algorithm 1, lines 1 to 7, on batches of raw fields (n x 256). The first batch also sets the whitening."""
    stream = iter(batches)
    first = next(stream)
    whiten = whitening(first)
    weights, ages = first[:FEATURES] @ whiten, np.ones(FEATURES, np.float32)
    inplace.mature(weights, ages, first[FEATURES:] @ whiten, FEATURES, 0.0)
    for batch in stream:
        inplace.mature(weights, ages, batch @ whiten, FEATURES, 0.0)
    return weights


def encode(patches: Bytes, weights: Singles) -> Singles:
    """Equation 4 on each field of each grey window. The `TOP_K` of a field keep their responses; the rest give 0."""
    fields = sliding_window_view(patches[..., 0], (FIELD_PX, FIELD_PX), axis=(1, 2))[:, ::STAGGER_PX, ::STAGGER_PX]
    # With no patches, reshaping alone would leave a read-only view, for which numba compiles the kernel again.
    responses = _respond(weights, fields.copy().reshape(-1, FIELD_PX**2))
    responses *= responses >= np.partition(responses, -TOP_K, axis=1)[:, -TOP_K, None]
    return responses.reshape(len(patches), POSITIONS * FEATURES)


@kernel
def _respond(weights: Singles, fields: Bytes) -> Singles:
    responses = np.empty((len(fields), len(weights)), np.float32)
    silence = np.zeros(len(weights), np.float32)
    for n in range(len(fields)):
        responses[n] = inplace.pre_responses(weights, fields[n].astype(np.float32), silence, 0.0)
    return responses
