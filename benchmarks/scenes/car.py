"""A car, built from thin capsules laid side by side.

The numbers here are a drawing: metres, as (forward, left, up) from the ground under its centre.
"""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from hebbtrack_workers.simulation.actor import Body, Colour
from hebbtrack_workers.simulation.figure import Capsule, place_capsules
from hebbtrack_workers.simulation.walker import Traveller

LENGTH_M = 4.3
_HALF_WIDTH, _ROD, _SPACING = 0.8, 0.07, 0.07
_GLASS, _TYRE, _HUB = (44, 56, 68), (26, 26, 28), (150, 152, 156)
# The outline from the side, nose first: forward, up, and whether the stretch that starts there is glass.
_PROFILE = (
    (2.08, 0.3, False),
    (2.05, 0.68, False),
    (1.05, 0.9, True),
    (0.4, 1.38, False),
    (-1.1, 1.38, True),
    (-1.7, 0.95, False),
    (-2.05, 0.9, False),
    (-2.08, 0.3, False),
)
_WINDOW_BAND = (0.98, 1.33)


class Car(Traveller):
    def __init__(self, id: int, paint: Colour, waypoints: Iterable[tuple[float, float, float]]) -> None:
        super().__init__(id, waypoints)
        self._paint = paint

    def body(self, time_s: float) -> Body:
        pose = self.pose(time_s)
        to_camera = math.atan2(-pose.y_m, -pose.x_m) - pose.heading_rad
        near = math.copysign(1.0, math.sin(to_camera))
        shell = sorted(self._shell(), key=lambda rod: rod.start[0] * math.cos(to_camera))
        capsules = [*_wheels(-near), *self._flank(-near), *shell, *self._flank(near), *_wheels(near)]
        return place_capsules(capsules, 1.0, pose)

    def _shell(self) -> list[Capsule]:
        """Rods from side to side, all along the outline."""
        rods = []
        for (*start, is_glass), (*end, _) in pairwise(_PROFILE):
            colour = _GLASS if is_glass else self._paint
            for ahead, up in np.linspace(start, end, math.ceil(math.dist(start, end) / _SPACING)).tolist():
                rods.append(Capsule((ahead, -_HALF_WIDTH, up), (ahead, _HALF_WIDTH, up), _ROD, _ROD, colour))
        return rods

    def _flank(self, side: float) -> list[Capsule]:
        """Rods from nose to tail, all the way up."""
        aheads, ups, _ = np.array(_PROFILE).T
        roof = int(ups.argmax())
        rods = []
        for up in np.arange(ups[0], ups[roof] + _SPACING / 2, _SPACING).tolist():
            nose = float(np.interp(up, ups[: roof + 1], aheads[: roof + 1]))
            tail = float(np.interp(up, ups[:roof:-1], aheads[:roof:-1]))
            left = side * _HALF_WIDTH
            rods.append(Capsule((nose, left, up), (tail, left, up), _ROD, _ROD, self._paint))
            if _WINDOW_BAND[0] < up < _WINDOW_BAND[1]:
                rods.append(Capsule((nose - 0.2, left, up), (tail + 0.25, left, up), _ROD, _ROD, _GLASS))
        return rods


def _wheels(side: float) -> list[Capsule]:
    return [
        Capsule((ahead, side * left, 0.31), (ahead, side * left, 0.31), radius, radius, colour)
        for ahead in (-1.3, 1.3)
        for left, radius, colour in ((0.72, 0.31, _TYRE), (0.78, 0.16, _HUB))
    ]
