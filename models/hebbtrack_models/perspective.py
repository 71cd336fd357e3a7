"""How tall a person looks at each place in the picture, learned from those who walk there alone."""

import numpy as np

from hebbtrack_models.arrays import Doubles

GRID_ROWS, GRID_COLUMNS = 12, 16
LEAST_CELLS = 3
CELL_MEMORY = 20  # sightings; so a place where people queue counts no more than one that they pass
OUTLIER_SHARE = 0.12  # adults differ in height by less; children, pairs and half-hidden people by more
LEAST_HEIGHT_PX = 6.0
SLIMMEST, STOUTEST = 0.18, 0.55  # width over height


class Perspective:
    """Height as a plane in the position of the box's centre: a robust fit to the mean sighting in each grid cell."""

    def __init__(self, rows: int, columns: int) -> None:
        self._shape = (rows, columns)
        self.cells: Doubles = np.zeros((GRID_ROWS * GRID_COLUMNS, 4))
        """Sightings, and their mean x, y and height."""
        self.plane: Doubles = np.zeros(3)
        """height = plane . (1, x, y); all zero while it is unknown."""

    def observe(self, left: float, top: float, right: float, bottom: float) -> None:
        """Take note of an outline, if it is that of one whole person."""
        rows, columns = self._shape
        x, y, height = (left + right) / 2, (top + bottom) / 2, bottom - top
        whole = 0 < top < bottom < rows and 0 < left < right < columns
        if not (whole and SLIMMEST * height < right - left < STOUTEST * height):
            return
        cell = self.cells[int(y / rows * GRID_ROWS) * GRID_COLUMNS + int(x / columns * GRID_COLUMNS)]
        cell[0] = min(cell[0] + 1, CELL_MEMORY)
        cell[1:] += (np.array([x, y, height]) - cell[1:]) / cell[0]

    def refit(self) -> None:
        counts, xs, ys, heights = self.cells[self.cells[:, 0] > 0].T
        if len(counts) < LEAST_CELLS:
            return
        centre_x, centre_y, typical = float(np.median(xs)), float(np.median(ys)), float(np.median(heights))
        design = np.stack([np.ones_like(xs), xs - centre_x, ys - centre_y], axis=1)
        # Until people have been seen far apart, assume an upright camera with the horizon above the picture.
        guess = np.array([typical, 0.0, typical / self._shape[0]])
        stiffness = np.diag([0.0, 6.0, 0.15]) * typical**2
        plane, scale = guess, 4 * OUTLIER_SHARE
        for _ in range(6):
            errors = (heights - design @ plane) / (scale * heights)
            weighted = design.T * (np.sqrt(counts) / (1 + errors**2) ** 2)
            plane = np.linalg.solve(weighted @ design + stiffness, weighted @ heights + stiffness @ guess)
            scale = max(scale / 1.5, OUTLIER_SHARE)
        self.plane = np.array([plane[0] - plane[1] * centre_x - plane[2] * centre_y, plane[1], plane[2]])

    def height(self, x: float, y: float) -> float:
        """0 where it is unknown."""
        height = float(self.plane[0] + self.plane[1] * x + self.plane[2] * y)
        return height if height >= LEAST_HEIGHT_PX else 0.0
