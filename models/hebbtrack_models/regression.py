"""The plane of people's heights over the picture, by least squares that are reweighted to ignore outliers."""

import numpy as np

from hebbtrack_models.arrays import Doubles, kernel

OUTLIER_SHARE = 0.12  # adults differ in height by less; children, pairs and half-hidden people by more
FIRST_SLOPES = (0.0, 0.25, 0.6, 1.2, 1.9)  # from a view straight down to one at eye level
# How firmly the fit keeps to an upright camera with the horizon above the picture, in squared heights.
ROLL_STIFFNESS, TILT_STIFFNESS = 30.0, 0.02
NARROWING = (2.0, 1.5, 1.0, 1.0, 1.0)  # of `OUTLIER_SHARE`, from round to round

_Three = tuple[float, float, float]


@kernel
def fit_plane(sightings: Doubles, rows: int) -> _Three:
    """height = plane . (1, x, y), from four rows: how many were seen at each place, and their mean x, y and height."""
    counts, heights = sightings[0], sightings[3]
    middle_x, middle_y, typical = np.median(sightings[1]), np.median(sightings[2]), np.median(heights)
    xs, ys = sightings[1] - middle_x, sightings[2] - middle_y
    weights = counts**0.75 * heights / heights.mean()  # a small figure is more easily a scrap of something else
    best, most = (typical, 0.0, 0.0), -1.0
    for slope in FIRST_SLOPES:
        plane, agreement = (np.median(heights - slope * ys), 0.0, slope), 0.0
        for narrowing in NARROWING:
            plane, agreement = _improve(plane, xs, ys, heights, weights, narrowing * OUTLIER_SHARE, typical, rows)
        if agreement > most:
            best, most = plane, agreement
    base, across, down = best[0], best[1], max(best[2], 0.0)
    return base - across * middle_x - down * middle_y, across, down


@kernel
def _improve(
    plane: _Three, xs: Doubles, ys: Doubles, heights: Doubles, weights: Doubles, scale: float, typical: float, rows: int
) -> tuple[_Three, float]:
    """One round of reweighting. Returns the next plane, and how much of the weight agreed with this one."""
    system, agreement = np.zeros((3, 4)), 0.0
    system[1, 1], system[2, 2] = ROLL_STIFFNESS * typical**2, TILT_STIFFNESS * typical**2
    system[2, 3] = system[2, 2] * typical / rows
    for i, height in enumerate(heights):
        likeness = 1 / (1 + ((height - plane[0] - plane[1] * xs[i] - plane[2] * ys[i]) / (scale * height)) ** 2)
        agreement += likeness * weights[i]
        terms = 1.0, xs[i], ys[i], height
        for row in range(3):
            for column in range(4):
                system[row, column] += weights[i] * likeness**2 * terms[row] * terms[column]
    return _solve(system), agreement


@kernel
def _solve(system: Doubles) -> _Three:
    """Gauss-Jordan, which needs no pivoting on normal equations. numba's own solver would need SciPy."""
    for pivot in range(3):
        for row in range(3):
            factor = system[row, pivot] / system[pivot, pivot] if row != pivot else 0.0
            for column in range(4):
                system[row, column] -= factor * system[pivot, column]
    return system[0, 3] / system[0, 0], system[1, 3] / system[1, 1], system[2, 3] / system[2, 2]
