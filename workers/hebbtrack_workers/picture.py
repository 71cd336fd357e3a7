"""One decoded frame, kept as the decoder's own planes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class Picture:
    """An upright, 8-bit, limited-range Y'CbCr 4:2:0 frame. The planes may be read-only views with padded rows.

    `y` is height x width; `u` and `v` are half of that each way, rounded up.
    """

    y: NDArray[np.uint8]
    u: NDArray[np.uint8]
    v: NDArray[np.uint8]
    number: int
    """Counts the source's frames from 1, those that were not analysed too."""
    offset_s: float
    """The source's own timeline, which motion is measured on. It always rises, across reconnects too."""
    time: float
    """Unix seconds, as reported to users: the arrival of a live frame, or a file's start time plus `offset_s`."""
    pts: int | None = None

    @property
    def width(self) -> int:
        return int(self.y.shape[1])

    @property
    def height(self) -> int:
        return int(self.y.shape[0])
