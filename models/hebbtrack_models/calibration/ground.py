"""What every calibration can do, and the projective map that they all rest on."""

from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Points: TypeAlias = NDArray[np.float64]
"""n x 2."""
Matrix: TypeAlias = tuple[tuple[float, ...], ...]
"""Rows of numbers. Unlike an array, it can be hashed and compared with `==`."""

# So far from the origin, the 32-bit floats of a path still resolve a centimetre.
FARTHEST_M = 100_000.0


class Calibration(Protocol):
    """Immutable, picklable and comparable with `==`. Making a faulty one raises `ValueError`, in a user's words."""

    def to_ground(self, feet: ArrayLike) -> Points:
        """From n x 2 fractions of the frame to n x 2 metres. NaN at or above the horizon."""
        ...

    def window_heights(self, rows: int, columns: int) -> NDArray[np.float32] | None:
        """For each pixel of the frame scaled to rows x columns, the height in pixels of a person's box centred there.

        It is 0 where nobody can stand, or would not look upright. None if this calibration knows no heights.
        """
        ...


def as_points(points: ArrayLike) -> Points:
    return np.asarray(points, np.float64).reshape(-1, 2)


def as_matrix(array: ArrayLike) -> Matrix:
    return tuple(map(tuple, np.asarray(array, np.float64).tolist()))


def transform(homography: ArrayLike, points: Points) -> Points:
    """Apply a 3 x 3 homography whose last row is positive on the near side of the horizon. The far side gives NaN."""
    matrix = np.asarray(homography, np.float64)
    mapped = points @ matrix[:, :2].T + matrix[:, 2]
    return mapped[:, :2] / np.where(mapped[:, 2:] > 0, mapped[:, 2:], np.nan)
