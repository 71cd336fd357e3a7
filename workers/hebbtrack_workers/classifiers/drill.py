"""Compiling a classifier's kernels before a camera depends on it."""

from functools import cache

import numpy as np

from hebbtrack_models.patches import PATCH_COLUMNS, PATCH_ROWS
from hebbtrack_workers.classifiers import make_learner

LABELS = (0, 1, 2)
ROUNDS = 40  # some kernels first run when a tree splits, after a hundred patches


@cache
def drill(name: str) -> None:
    """Put a learner of this kind through all that it does, once in a process. Raises `SettingError`."""
    learner, random = make_learner(name), np.random.default_rng(0)
    masks = np.full((len(LABELS), PATCH_ROWS, PATCH_COLUMNS), 255, np.uint8)
    for _ in range(ROUNDS):
        codes = learner.encode(random.integers(0, 256, (*masks.shape, 3), np.uint8), masks)
        learner.learn(codes, LABELS)
    learner.forget(LABELS[0])
    learner.scores(codes, LABELS)
