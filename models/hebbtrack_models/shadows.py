"""How dark hard shadows are. Under one sun they all leave the same share of the light, so that share can be learned.

It is learned from blobs that are plainly shadows: wide, flat and evenly darker than the background.
"""

import math

import numpy as np

from hebbtrack_models.arrays import Records

BINS = 25
LEAST_ASPECT = 1.5
MOST_SUBSTANCE = 0.35
LEAST_SEEN_S = 1.0
PALEST = 0.7  # anything lighter is a penumbra, which the background's threshold deals with
MEMORY_S = 60.0


class Shadows:
    def __init__(self) -> None:
        self.depth = 0.0
        """The share of the light that a shadow leaves, or 0 while there are no hard shadows."""
        self._seen_s = np.zeros(BINS)

    def observe(self, windows: Records, elapsed_s: float) -> None:
        flat = (windows["substance"] < MOST_SUBSTANCE) & (windows["width"] > LEAST_ASPECT * windows["height"])
        shares = windows["shade"][flat]
        self._seen_s *= math.exp(-elapsed_s / MEMORY_S)
        np.add.at(self._seen_s, (BINS * shares[(shares > 0) & (shares < PALEST)]).astype(int), elapsed_s)
        below = self._seen_s.cumsum()
        if below[-1] > LEAST_SEEN_S:
            self.depth = (int(below.searchsorted(below[-1] / 3)) + 0.5) / BINS
        elif below[-1] < LEAST_SEEN_S / 4:
            self.depth = 0.0
