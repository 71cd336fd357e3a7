"""The nearest neighbour among sparse patterns. All have as many bits on, so the nearest is the one that shares most."""

import numpy as np

from hebbtrack_models.arrays import Integers
from hebbtrack_models.htm.sdr import Words, count_ones, exact_kernel


@exact_kernel
def most_shared(patterns: Words, examples: Words) -> Integers:
    """For each pattern, the most bits that it has on in common with any one example."""
    best = np.zeros(len(patterns), np.int64)
    for n in range(len(patterns)):
        for example in range(len(examples)):
            shared = 0
            for word in range(patterns.shape[1]):
                shared += count_ones(patterns[n, word] & examples[example, word])
            best[n] = max(best[n], shared)
    return best
