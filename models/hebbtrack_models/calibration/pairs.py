"""A calibration from marks on the ground whose places are known. Messages count the pairs from 1."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hebbtrack_models.calibration.ground import FARTHEST_M, Matrix, Points, as_matrix, as_points, transform

LEAST_PAIRS = 4
# Of the points' spread across their line to that along it. One lane of a road, 100 m long, has three times this.
THINNEST = 0.01
# Of the frame. A careless click and a wide lens's bending stay within it; a mistyped or misplaced mark does not.
MOST_ERROR = 0.03
# Outside these, the numbers are degrees of latitude, or millimetres.
LEAST_SPAN_M, MOST_SPAN_M = 0.1, 1000.0


@dataclass(frozen=True, slots=True)
class GroundPlane:
    homography: Matrix
    """From fractions of the frame to metres."""

    @classmethod
    def fit(cls, image: ArrayLike, ground_m: ArrayLike) -> Self:
        """`image` is n x 2 fractions of the frame, and `ground_m` the same n marks on the ground."""
        image, ground_m = as_points(image), as_points(ground_m)
        if len(image) < LEAST_PAIRS:
            raise ValueError(f"it takes at least {LEAST_PAIRS} pairs of points, not {len(image)}")
        _check_metres(ground_m)
        _check_spread(image, "in the picture")
        _check_spread(ground_m, "on the ground")
        if _worst_error(image, ground_m) > MOST_ERROR:
            raise ValueError(_disagreement(image, ground_m))
        return cls(as_matrix(np.linalg.inv(_homography(ground_m, image))))

    def to_ground(self, feet: ArrayLike) -> Points:
        return transform(self.homography, as_points(feet))

    def window_heights(self, rows: int, columns: int) -> None:
        """Marks on the ground say nothing of what stands on it."""


def _check_metres(ground_m: Points) -> None:
    if np.abs(ground_m).max() > FARTHEST_M:
        raise ValueError(f"the ground points are over {FARTHEST_M / 1000:g} km from the origin: choose one on the site")
    span_m = np.ptp(ground_m, axis=0).max()
    if not LEAST_SPAN_M <= span_m <= MOST_SPAN_M:
        raise ValueError(f"the ground points must be in metres, but they span {span_m:g}")


def _check_spread(points: Points, where: str) -> None:
    """Distinct points fix a homography unless all of them but one lie on a line."""
    same = np.argwhere(np.triu((points[:, None] == points).all(axis=2), k=1))
    if len(same):
        raise ValueError(f"pairs {same[0, 0] + 1} and {same[0, 1] + 1} are at the same place {where}")
    for spared in range(len(points)):
        rest = np.delete(points, spared, axis=0)
        along, across = np.linalg.svd(rest - rest.mean(axis=0), compute_uv=False)
        if across < THINNEST * along:
            numbers = ", ".join(str(index + 1) for index in range(len(points)) if index != spared)
            raise ValueError(f"pairs {numbers} lie on one line {where}: it takes four with no three in line")


def _disagreement(image: Points, ground_m: Points) -> str:
    if len(image) > LEAST_PAIRS + 1:  # any four agree, so among five nothing tells which is wrong
        errors = [_worst_error(*(np.delete(side, n, axis=0) for side in (image, ground_m))) for n in range(len(image))]
        if min(errors) <= MOST_ERROR:
            return f"pair {np.argmin(errors) + 1} does not agree with the others: correct it, or leave it out"
    return "the pairs fit no view of flat ground: look for a mistyped number, or for two points that changed places"


def _worst_error(image: Points, ground_m: Points) -> float:
    """In the picture, where a click is as good far away as near. Infinite if a mark would be behind the camera."""
    errors = np.hypot(*(transform(_homography(ground_m, image), ground_m) - image).T)
    return float(np.nan_to_num(errors, nan=np.inf).max())


def _homography(source: Points, target: Points) -> NDArray[np.float64]:
    """Hartley's normalised direct linear transform, signed so that `source` is on the near side of the horizon."""
    from_source, from_target = _normaliser(source), _normaliser(target)
    x = np.column_stack([transform(from_source, source), np.ones(len(source))])
    u, v = np.hsplit(transform(from_target, target), 2)
    equations = np.block([[x, 0 * x, -u * x], [0 * x, x, -v * x]])
    normalised = np.linalg.svd(equations).Vh[-1].reshape(3, 3)
    return np.linalg.solve(from_target, np.copysign(1, normalised[2, 2]) * normalised @ from_source).astype(np.float64)


def _normaliser(points: Points) -> NDArray[np.float64]:
    (mean_x, mean_y), (spread_x, spread_y) = points.mean(axis=0), points.std(axis=0)
    return np.array([[1 / spread_x, 0, -mean_x / spread_x], [0, 1 / spread_y, -mean_y / spread_y], [0, 0, 1]])
