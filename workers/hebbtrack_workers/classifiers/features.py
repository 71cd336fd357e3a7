"""The weights of layer 1: the ones that ship in the package, and how they are developed."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from hebbtrack_models.arrays import Bytes, Singles
from hebbtrack_models.learners import colour_layer, grey_layer
from hebbtrack_workers.colour import to_ycbcr

SHIPPED_WEIGHTS = Path(__file__).with_name("colour_features.npy")
SHIPPED_GREY_WEIGHTS = Path(__file__).with_name("grey_features.npy")
UPDATES = 500_000  # as in Algorithm 1
BATCH_FIELDS = 25_000  # enough to estimate the whitening from, in 25 MB


@cache
def shipped_table() -> colour_layer.ColourTable:
    """One read-only table serves every camera of a process."""
    return colour_layer.tabulate(np.load(SHIPPED_WEIGHTS))


@cache
def shipped_grey_features() -> Singles:
    """Layer 1 of `hebbian-paper`, which every camera of a process shares."""
    return np.asarray(np.load(SHIPPED_GREY_WEIGHTS), np.float32)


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


def develop_grey(photographs: Sequence[Bytes], updates: int = UPDATES, seed: int = 0) -> NDArray[np.float16]:
    """Develop layer 1 of `hebbian-paper` from random fields of grey photographs.

    Only a feature's direction counts, so each is scaled to a peak of 1, which half precision holds well.
    """
    random = np.random.default_rng(seed)
    views = [sliding_window_view(photograph, (grey_layer.FIELD_PX,) * 2) for photograph in photographs]

    def batch(size: int) -> Singles:
        shares = random.multinomial(size, np.full(len(views), 1 / len(views)))
        fields = [
            view[tuple(random.integers(view.shape[:2], size=(share, 2)).T)]
            for view, share in zip(views, shares, strict=True)
        ]
        return random.permutation(np.concatenate(fields)).reshape(size, -1).astype(np.float32)

    weights = grey_layer.develop(batch(min(BATCH_FIELDS, left)) for left in range(updates, 0, -BATCH_FIELDS))
    return np.asarray(weights / np.abs(weights).max(axis=1, keepdims=True), np.float16)
