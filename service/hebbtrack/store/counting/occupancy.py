"""The most who were in a zone at once."""

import numpy as np
from numpy.typing import NDArray


def peaks(
    times_ms: NDArray[np.int64], steps: NDArray[np.int8], inside_before: int, edges_ms: NDArray[np.int64]
) -> NDArray[np.int64]:
    """Between each two edges. A step is 1 for an entry and -1 for an exit. Within one millisecond, exits come first."""
    keys = np.sort((times_ms * 2 + (steps > 0))[steps != 0], kind="stable")  # nearly in order already
    inside = inside_before + np.concatenate([[0], np.cumsum((keys & 1) * 2 - 1)])
    most: NDArray[np.int64] = inside[keys.searchsorted(edges_ms[:-1] * 2, "right")]
    entries = np.flatnonzero(keys & 1)
    np.maximum.at(most, edges_ms.searchsorted(keys[entries] >> 1, "right") - 1, inside[entries + 1])
    return most
