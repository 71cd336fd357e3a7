"""Timed routes, and a person who follows one."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hebbtrack_workers.simulation.actor import Body
from hebbtrack_workers.simulation.figure import DRAWN_HEIGHT_M, Pose, build_figure
from hebbtrack_workers.simulation.look import Look

ORDINARY_SPEED_M_S = 1.3
MAX_SWING = 1.25  # a hurried walk; nobody runs
EASING_S = 0.6  # how long a turn takes, and how long the limbs take to come to rest
_EASING_SAMPLES = np.linspace(-EASING_S / 2, EASING_S / 2, 13)


class Waypoint(NamedTuple):
    time_s: float
    x_m: float
    y_m: float


class Traveller:
    """Goes straight from each waypoint to the next, and exists from the first to the last.

    Two waypoints at one place make a stop. A route may begin before time 0, and may leave the frame and come back.
    """

    def __init__(self, id: int, waypoints: Iterable[tuple[float, float, float]]) -> None:
        self.id = id
        self.waypoints = tuple(Waypoint(*waypoint) for waypoint in waypoints)
        self._times_s, self._xs_m, self._ys_m = np.array(self.waypoints, np.float64).reshape(-1, 3).T
        if len(self.waypoints) < 2 or (np.diff(self._times_s) <= 0).any():
            raise ValueError("a route needs two or more waypoints, at rising times")
        self.start_s, self.end_s = self.waypoints[0].time_s, self.waypoints[-1].time_s
        steps = np.diff(self._xs_m + 1j * self._ys_m)
        self._walked_m = np.concatenate([[0.0], np.abs(steps).cumsum()])
        self._speeds_m_s = np.abs(steps) / np.diff(self._times_s)
        self._headings_rad = _headings(steps)

    def place(self, time_s: ArrayLike) -> NDArray[np.float64]:
        """(..., 2) x and y in metres, for one time or many."""
        times_s = np.asarray(time_s, np.float64)
        return np.stack([np.interp(times_s, self._times_s, axis) for axis in (self._xs_m, self._ys_m)], axis=-1)

    def pose(self, time_s: float) -> Pose:
        legs = np.searchsorted(self._times_s[1:-1], time_s + _EASING_SAMPLES)
        x_m, y_m = self.place(time_s).tolist()
        return Pose(
            x_m,
            y_m,
            heading_rad=float(self._headings_rad[legs].mean()),
            walked_m=float(np.interp(time_s, self._times_s, self._walked_m)),
            swing=min(float(self._speeds_m_s[legs].mean()) / ORDINARY_SPEED_M_S, MAX_SWING),
        )


class Walker(Traveller):
    def __init__(
        self, id: int, look: Look, waypoints: Iterable[tuple[float, float, float]], height_m: float = DRAWN_HEIGHT_M
    ) -> None:
        super().__init__(id, waypoints)
        self.look = look
        self.height_m = height_m

    def body(self, time_s: float) -> Body:
        return build_figure(self.look, self.height_m, self.pose(time_s))


def _headings(steps: NDArray[np.complex128]) -> NDArray[np.float64]:
    """One for each leg of the route. Who stands still faces as they last walked, or will; or else the camera."""
    facing = next((step for step in steps if step), -1j)
    angles = []
    for step in steps:
        facing = step or facing
        angles.append(np.angle(facing))
    return np.unwrap(np.array(angles, np.float64))
