"""How tall a person looks at each place in the picture, learned from those who walk there alone."""

import numpy as np

from hebbtrack_models.arrays import Doubles, Singles, kernel

GRID_ROWS, GRID_COLUMNS = 24, 16
LEAST_CELLS = 3
CELL_MEMORY = 20  # sightings; so a place where people queue counts little more than one that they pass
REFIT_NEWS = 0.1  # of the cells' worth
OUTLIER_SHARE = 0.12  # adults differ in height by less; children, pairs and half-hidden people by more
LEAST_HEIGHT_PX = 6.0
FIRST_SLOPES = (0.0, 0.25, 0.6, 1.2, 1.9)  # from a view straight down to one at eye level
# How firmly the fit keeps to an upright camera with the horizon above the picture, in squared heights.
ROLL_STIFFNESS, TILT_STIFFNESS = 30.0, 0.02

# The girth that parts people from vehicles leans towards whichever this camera sees more of.
BOXY_AMONG_VEHICLES, BOXY_AMONG_PEOPLE = 0.24, 0.48
KIND_MEMORY = 200  # sightings


@kernel
def height_at(heights: Singles, x: float, y: float) -> float:
    """Of a person whose centre is there, from a map that is extended at its edges. 0 where it is unknown."""
    row, column = min(max(y - 0.5, 0.0), len(heights) - 1.0), min(max(int(x), 0), heights.shape[1] - 1)
    upper, lower = heights[int(row), column], heights[min(int(row) + 1, len(heights) - 1), column]
    return float(upper + (row - int(row)) * (lower - upper)) if min(upper, lower) >= LEAST_HEIGHT_PX else 0.0


class Perspective:
    """Height as a plane in the position of the box's centre: a robust fit to the mean sighting in each grid cell."""

    def __init__(self, rows: int, columns: int) -> None:
        self.heights: Singles = np.zeros((rows, columns), np.float32)
        self.cells: Doubles = np.zeros((GRID_ROWS * GRID_COLUMNS, 4))
        """Sightings, and their mean x, y and height."""
        self.kinds = (3.0, 3.0)
        """Recent sightings of people, and of other things."""

        self._news = np.inf

    @property
    def boxy_girth(self) -> float:
        people, others = self.kinds
        return float(BOXY_AMONG_VEHICLES + (BOXY_AMONG_PEOPLE - BOXY_AMONG_VEHICLES) * people / (people + others))

    @property
    def mostly_vehicles(self) -> bool:
        return bool(self.kinds[1] > 2 * self.kinds[0])

    def observe(self, left: float, top: float, right: float, bottom: float, girth: float, figure: bool) -> None:
        """Take note of the outline of a target that is alone."""
        rows, columns = self.heights.shape
        if not (0 < top < bottom < rows and 0 < left < right < columns):
            return
        boxy = girth > (BOXY_AMONG_VEHICLES + BOXY_AMONG_PEOPLE) / 2
        people, others = (count * (1 - 1 / KIND_MEMORY) for count in self.kinds)
        self.kinds = (people + (not boxy), others + boxy)
        x, y, height = (left + right) / 2, (top + bottom) / 2, bottom - top
        if figure and not boxy:
            cell = self.cells[int(y / rows * GRID_ROWS) * GRID_COLUMNS + int(x / columns * GRID_COLUMNS)]
            self._news += 1 / (cell[0] + 1)
            cell[0] = min(cell[0] + 1, CELL_MEMORY)
            cell[1:] += (np.array([x, y, height]) - cell[1:]) / cell[0]

    def refit(self) -> None:
        """Only if enough has been seen to matter."""
        cells = self.cells[self.cells[:, 0] > 0]
        if len(cells) >= LEAST_CELLS and self._news >= REFIT_NEWS * len(cells):
            self._news = 0.0
            rows, columns = self.heights.shape
            base, across, down = fit_plane(cells, rows).astype(np.float32)
            xs, ys = np.arange(columns, dtype=np.float32), np.arange(rows, dtype=np.float32)
            np.add((base + down * ys)[:, None], across * xs, out=self.heights)


def fit_plane(cells: Doubles, rows: int) -> Doubles:
    """height = plane . (1, x, y), by least squares that are reweighted to ignore ever smaller outliers."""
    counts, xs, ys, heights = cells.T
    weights = counts**0.75 * heights / heights.mean()  # a small figure is more easily a scrap of something else
    middle_x, middle_y, typical = np.median(cells[:, 1:], axis=0)
    design = np.stack([np.ones_like(xs), xs - middle_x, ys - middle_y], axis=1)
    guess = np.array([typical, 0.0, typical / rows])
    stiffness = np.diag([0.0, ROLL_STIFFNESS, TILT_STIFFNESS]) * typical**2
    planes = np.array([[np.median(heights - slope * design[:, 2]), 0.0, slope] for slope in FIRST_SLOPES])
    for scale in OUTLIER_SHARE * np.array([2, 1.5, 1, 1, 1]):
        likeness = 1 / (1 + ((heights - planes @ design.T) / (scale * heights)) ** 2)
        weighted = design.T * (weights * likeness**2)[:, None]
        targets = weighted @ heights + stiffness @ guess
        planes = np.linalg.solve(weighted @ design + stiffness, targets[..., None])[..., 0]
    base, across, down = planes[np.argmax(likeness @ weights)]
    down = max(down, 0.0)
    return np.array([base - across * middle_x - down * middle_y, across, down])
