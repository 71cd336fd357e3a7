"""How tall a person looks at each place in the picture, learned from those who walk there alone."""

import numpy as np

from hebbtrack_models.arrays import Doubles, Integers, Records, Singles, kernel, upto
from hebbtrack_models.regression import fit_plane

GRID_ROWS, GRID_COLUMNS = 24, 16
LEAST_CELLS = 3
CELL_MEMORY = 20  # sightings; so a place where people queue counts little more than one that they pass
REFIT_NEWS = 0.1  # of the cells' worth
LEAST_HEIGHT_PX = 6.0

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
        self.kinds: Doubles = np.full(2, 3.0)
        """Recent sightings of people, and of other things."""

        self._news = np.inf

    @property
    def boxy_girth(self) -> float:
        people, others = self.kinds.tolist()
        return float(BOXY_AMONG_VEHICLES + (BOXY_AMONG_PEOPLE - BOXY_AMONG_VEHICLES) * people / (people + others))

    @property
    def mostly_vehicles(self) -> bool:
        return bool(self.kinds[1] > 2 * self.kinds[0])

    def observe(self, left: float, top: float, right: float, bottom: float, girth: float, figure: bool) -> None:
        """Take note of the outline of a target that is alone."""
        self._news += _observe(self.cells, self.kinds, self.heights.shape, (left, top, right, bottom), girth, figure)

    def observe_windows(self, windows: Records, chosen: Integers) -> None:
        self._news += _observe_windows(self.cells, self.kinds, self.heights.shape, windows, chosen)

    def refit(self) -> None:
        """Only if enough has been seen to matter."""
        if _refit(self.cells, self._news, self.heights):
            self._news = 0.0


@kernel
def _observe(
    cells: Doubles, kinds: Doubles, shape: tuple[int, ...], outline: tuple[float, ...], girth: float, figure: bool
) -> float:
    """Returns how much news it was."""
    (rows, columns), (left, top, right, bottom) = shape, outline
    if not (0 < top < bottom < rows and 0 < left < right < columns):
        return 0.0
    boxy = girth > (BOXY_AMONG_VEHICLES + BOXY_AMONG_PEOPLE) / 2
    for kind in range(2):
        kinds[kind] = kinds[kind] * (1 - 1 / KIND_MEMORY) + (kind == boxy)
    if boxy or not figure:
        return 0.0
    x, y = (left + right) / 2, (top + bottom) / 2
    cell = cells[int(y / rows * GRID_ROWS) * GRID_COLUMNS + int(x / columns * GRID_COLUMNS)]
    news, cell[0] = 1 / (cell[0] + 1), min(cell[0] + 1, CELL_MEMORY)
    for i, value in enumerate((x, y, bottom - top)):
        cell[i + 1] += (value - cell[i + 1]) / cell[0]
    return float(news)


@kernel
def _observe_windows(
    cells: Doubles, kinds: Doubles, shape: tuple[int, ...], windows: Records, chosen: Integers
) -> float:
    news = 0.0
    for index in chosen:
        window = windows[index]
        if window.detection and not window.whole:
            x, y, across, down = window.seen_x, window.seen_y, window.seen_width / 2, window.seen_height / 2
            news += _observe(
                cells, kinds, shape, (x - across, y - down, x + across, y + down), 1.0 - window.upright, True
            )
        elif window.alone and window.girth and not window.presumed:
            outline = window.left, window.top, window.right, window.bottom
            news += _observe(cells, kinds, shape, outline, window.girth, window.figure)
    return news


@kernel
def _refit(cells: Doubles, news: float, heights: Singles) -> bool:
    known = np.nonzero(cells[:, 0])[0]
    if len(known) < LEAST_CELLS or news < REFIT_NEWS * len(known):
        return False
    base, across, down = fit_plane(cells[known].T.copy(), len(heights))
    for y in range(len(heights)):
        for x in upto(0, heights.shape[1]):
            heights[y, x] = np.float32(base + down * y) + np.float32(across) * np.float32(np.int32(x))
    return True
