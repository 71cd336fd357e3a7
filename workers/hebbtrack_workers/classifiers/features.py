"""The weights of layer 1: the ones that ship in the package, and how they are developed."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from hebbtrack_models.arrays import Bytes, Singles
from hebbtrack_models.learners import colour_layer
from hebbtrack_workers.colour import to_ycbcr

SHIPPED_WEIGHTS = Path(__file__).with_name("colour_features.npy")
UPDATES = 500_000  # as in Algorithm 1


@cache
def shipped_table() -> colour_layer.ColourTable:
    """One read-only table serves every camera of a process."""
    return colour_layer.tabulate(np.load(SHIPPED_WEIGHTS))


def develop(photographs: Sequence[Bytes], updates: int = UPDATES, seed: int = 0) -> Singles:
    """Develop layer 1 from pixels of RGB photographs.

    Photographers like warm, vivid and well-lit subjects, and cameras on walls see the opposite. So each pixel's
    channels are shuffled, and it is faded and dimmed at random.
    """
    random = np.random.default_rng(seed)
    each = updates // len(photographs)
    pixels = np.concatenate([random.choice(photograph.reshape(-1, 3), each) for photograph in photographs])
    pixels = random.permuted(random.permutation(pixels), axis=1).astype(np.float32)
    grey = pixels.mean(axis=1, keepdims=True)
    varied = (grey + (pixels - grey) * random.random(grey.shape) ** 2) * random.uniform(0.2, 1.0, grey.shape)
    return colour_layer.develop(to_ycbcr(varied.astype(np.uint8)).astype(np.float32))
