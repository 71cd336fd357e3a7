"""What a scene needs of anything that moves in it."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Colour = tuple[int, int, int]
"""Red, green and blue, from 0 to 255."""


class Body(NamedTuple):
    """An actor at one instant, as N capsules in the order of painting. A capsule is two balls and the cone between."""

    x_m: float
    y_m: float
    ends_m: NDArray[np.float64]
    """(N, 2, 3): the centres of the two balls."""
    radii_m: NDArray[np.float64]
    """(N, 2)"""
    colours: NDArray[np.float64]
    """(N, 3)"""


class Actor(Protocol):
    """It exists from `start_s` to `end_s`, both included."""

    @property
    def id(self) -> int: ...

    @property
    def start_s(self) -> float: ...

    @property
    def end_s(self) -> float: ...

    def body(self, time_s: float) -> Body: ...
