"""Paths made to order, for the tests of lines and zones."""

import numpy as np

from hebbtrack_workers.results import PATH_POINT

WIDTH, HEIGHT = 0.04, 0.2
"""Of the box, so the dead band reaches 0.02 across and 0.025 up and down."""
FPS = 10


def path_through(*waypoints: tuple[float, float, float], metres: float = np.nan) -> np.ndarray:
    """Each is a time and a foot point. The frame is `metres` wide and high on the ground."""
    times, xs, ys = np.array(waypoints, float).T
    steps = np.arange(round(times[0] * FPS), round(times[-1] * FPS) + 1) / FPS
    return path_of(steps, np.column_stack([np.interp(steps, times, xs), np.interp(steps, times, ys)]), metres)


def path_of(times: np.ndarray, feet: np.ndarray, metres: float = np.nan) -> np.ndarray:
    corner, opposite = (feet - (WIDTH / 2, HEIGHT)).clip(0, 1), (feet + np.array((WIDTH / 2, 0))).clip(0, 1)
    points = np.zeros(len(times), PATH_POINT)
    points["time"], points["box"], points["world"] = times, np.hstack([corner, opposite - corner]), feet * metres
    return points


def wander(chance: np.random.Generator, count: int) -> np.ndarray:
    """Foot points that roam the whole frame, turning and pausing."""
    pace = np.convolve(chance.normal(size=count + 14) + 1j * chance.normal(size=count + 14), np.ones(15), "valid")
    places = 0.006 * pace.cumsum() + complex(*chance.uniform(size=2))
    return np.abs((np.column_stack([places.real, places.imag]) + 1) % 2 - 1)
