"""What a detector saw in one picture. This module loads no kernels."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hebbtrack_workers.picture import Picture

MAX_DETECTIONS = 1000  # in one picture; DETR gives 100 and YOLO 300


class Detections(NamedTuple):
    """With no boxes, it says that the detector looked and saw nothing."""

    offset_s: float
    """That of the picture. It may be given to the pipeline some pictures later."""
    boxes: NDArray[np.float64]
    """A row each: left, top, right and bottom, in fractions of the frame. They are finite, and may reach outside it."""
    scores: NDArray[np.float64]
    """From 0 to 1."""
    labels: tuple[str | None, ...]
    picture: Picture | None = None
    """With it, a late answer's newcomers are sought where they have gone since."""


class Curiosity(IntEnum):
    """How much a camera would gain from a detector's look."""

    EMPTY = 0
    SETTLED = 1
    DOUBTFUL = 2
    """A track is hidden, or has lately touched another."""
    NEW = 3
    """A track has not been looked at."""
