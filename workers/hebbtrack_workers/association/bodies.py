"""How the thing that a track follows has lately appeared. It stays with the body when a revision swaps two tracks."""

import math

import numpy as np

from hebbtrack_models.arrays import Record, kernel
from hebbtrack_models.windows import NOBODY

LEAST_SIGHTINGS = 3
REAL_LIVENESS = 0.5
LIVENESS_MEMORY_S = 0.7
GHOST_RIM = 0.45
HOLLOW_RIM = 0.2  # there is no doubt: all of the outline is in the background
OCCLUDED_BELOW = 0.35  # support
CLEAR_SUPPORT, CLEAR_OVERLAP = 0.5, 0.1
COVERED_PATIENCE = 1.8  # times longer, while something stands where it should be; its path is settled after 10 s

BODY = np.dtype(
    [
        ("sightings", "i8"),
        ("seen_s", "f8"),
        ("liveness", "f8"),
        ("clear_s", "f8"),  # for how long it has been in full view and alone
        ("faint_s", "f8"),
        ("missing_s", "f8"),
        ("ghostly_s", "f8"),
        ("hollow_s", "f8"),
        ("part_s", "f8"),  # for how long it has been a mere part of another
        ("since_driving_off_s", "f8"),
    ],
    align=True,
)
BLANK = (*[0] * 9, math.inf)


@kernel
def record(body: Record, view: Record, elapsed_s: float) -> None:
    if view.support:
        body.sightings += 1
        body.seen_s += elapsed_s
        body.missing_s = 0.0
        rate = min(max(elapsed_s / LIVENESS_MEMORY_S, 1 / body.sightings), 1.0)
        body.liveness += rate * (min(view.rim, view.substance) - body.liveness)
    else:
        body.missing_s += elapsed_s / (COVERED_PATIENCE if view.covered else 1)
    body.part_s = max(body.part_s + (-elapsed_s if view.part_of == NOBODY else elapsed_s), 0.0)
    body.since_driving_off_s = 0.0 if view.driving_off else body.since_driving_off_s + elapsed_s
    body.faint_s = body.faint_s + elapsed_s if view.support < OCCLUDED_BELOW else 0.0
    clear = view.support >= CLEAR_SUPPORT and view.overlap < CLEAR_OVERLAP
    body.clear_s = body.clear_s + elapsed_s if clear else 0.0
    if clear:
        body.ghostly_s = max(body.ghostly_s + (elapsed_s if view.rim < GHOST_RIM else -2 * elapsed_s), 0.0)
    if view.support:
        body.hollow_s = body.hollow_s + elapsed_s if view.rim < HOLLOW_RIM and view.overlap < CLEAR_OVERLAP else 0.0


@kernel
def is_real(body: Record) -> bool:
    return bool(body.sightings >= LEAST_SIGHTINGS and body.liveness > REAL_LIVENESS)
