"""How well a template matches the picture, at each shift within a grid of cells like its own."""

import numpy as np

from hebbtrack_models.arrays import Bytes, Doubles, Real, Record, Singles, kernel, pixel_kernel, upto
from hebbtrack_models.shelter import hides
from hebbtrack_models.templates import (
    COLUMNS,
    FILL,
    ROWS,
    claim,
    colour_at,
    column_at,
    likeness,
    row_at,
    worth,
)

EMPTY_PENALTY = 0.35  # what it costs to expect the target where the background shows
LEAST_FILL = 0.1  # a cell of the template that is emptier has no say in where the target is

_SHOWN, _CLAIMED, _EXCUSED = 3, 4, 5
_SAY = FILL + 1
_LANES = 16  # two vectors of single precision


@pixel_kernel
def survey(planes: Bytes, foreground: Bytes, shelter: Singles, xs: Doubles, ys: Doubles) -> Singles:
    """Sample the area to search (layers x columns x rows): colour, foreground, claims, and where absence is excused."""
    grid = np.zeros((6, len(xs), len(ys)), np.float32)
    grid[_EXCUSED] = 1
    first_row, last_row = _within(ys, foreground.shape[0])
    first_column, last_column = _within(xs, foreground.shape[1])
    for row in upto(first_row, last_row):
        y = np.uint64(np.int64(ys[row]))
        for column in upto(first_column, last_column):
            x = np.uint64(np.int64(xs[column]))
            grid[0, column, row], grid[1, column, row], grid[2, column, row] = colour_at(planes, x, y)
            shown = np.float32(foreground[y, x]) * np.float32(1 / 255)
            grid[_SHOWN, column, row], grid[_EXCUSED, column, row] = shown, max(shown, hides(shelter, x, y))
    return grid


@kernel
def _within(places: Doubles, limit: int) -> tuple[int, int]:
    """Which of the rising `places` are in the frame."""
    before = inside = 0
    for place in places:
        before, inside = before + (place < 0), inside + (0 <= place < limit)
    return before, before + inside


@pixel_kernel
def mark_claims(
    grid: Singles, xs: Doubles, ys: Doubles, templates: Singles, rival: Record, weight: float, sharpness: float
) -> None:
    for column in range(len(xs)):
        its_column = column_at(rival, xs[column])
        for row in range(len(ys) if its_column >= 0 else 0):
            if grid[_SHOWN, column, row] > 0:
                colour = grid[0, column, row], grid[1, column, row], grid[2, column, row]
                theirs = claim(templates, rival.slot, row_at(rival, ys[row]), its_column, colour, sharpness)
                grid[_CLAIMED, column, row] = max(grid[_CLAIMED, column, row], np.float32(weight) * theirs)


@pixel_kernel
def laid_out(template: Singles, grid_rows: int) -> Singles:
    """The template, column by column, with the grid's stride. It then meets the grid in one loop that vectorises.

    A further layer has each cell's say in a match. The says add up to 1.
    """
    f = np.float32
    flat, total = np.zeros((_SAY + 1, (COLUMNS - 1) * grid_rows + ROWS), f), f(1e-6)
    for column in range(COLUMNS):
        for row in range(ROWS):
            i, fill = np.uint64(column * grid_rows + row), template[FILL, row, column]
            for layer in range(_SAY):
                flat[layer, i] = template[layer, row, column]
            flat[_SAY, i] = fill * f(fill >= f(LEAST_FILL))
            total += flat[_SAY, i]
    for cell in upto(0, flat.shape[1]):
        flat[_SAY, cell] /= total
    return flat


@kernel
def _meet(cells: Singles, cell: Real, template: Singles, i: Real, sharpness: float) -> tuple[Real, Real]:
    """The likeness s of two cells' colours, and f max(m - claimed, 0): f is the foreground, and m the worth of s."""
    dy, du, dv = cells[0, cell] - template[0, i], cells[1, cell] - template[1, i], cells[2, cell] - template[2, i]
    alike = likeness(dy, du, dv, sharpness)
    return alike, cells[_SHOWN, cell] * max(worth(alike) - cells[_CLAIMED, cell], np.float32(0))


@kernel
def match(cells: Singles, start: int, template: Singles, first: int, last: int, sharpness: float) -> float:
    """The mean, by the template's says from `first` to `last`, of  f max(m - claimed, 0) + penalty max(excused, s)."""
    score = np.float32(0)
    for i in upto(first, last):
        cell = np.uint64(start) + i
        alike, gain = _meet(cells, cell, template, i, sharpness)
        score += template[_SAY, i] * (gain + np.float32(EMPTY_PENALTY) * max(cells[_EXCUSED, cell], alike))
    return float(score)


@kernel
def voting(template: Singles) -> tuple[int, int]:
    """The stretch that has any say, widened if it can be to whole vectors, so that no cells are left to do singly."""
    says = template[_SAY]
    first, last = 0, len(says)
    while first < last and not says[first]:
        first += 1
    while last > first and not says[last - 1]:
        last -= 1
    length = min(-((first - last) // _LANES) * _LANES, len(says))
    first = min(first, len(says) - length)
    return first, first + length


@kernel
def appraise(cells: Singles, start: int, template: Singles, sharpness: float) -> tuple[float, float]:
    """A window's `support` and `covered`."""
    f = np.float32
    expected, own, covered = f(1e-6), f(0), f(0)
    for i in upto(0, template.shape[1]):
        cell, fill = np.uint64(start) + i, template[FILL, i]
        shown, sheltered = cells[_SHOWN, cell], cells[_EXCUSED, cell] - cells[_SHOWN, cell]
        expected += fill * fill
        own += fill * _meet(cells, cell, template, i, sharpness)[1]
        covered += fill * (shown * min(f(2) * cells[_CLAIMED, cell], f(1)) + sheltered**2 * f(cells[0, cell] > 0))
    return min(float(own / (0.8 * expected)), 1.0), min(float(covered / expected), 1.0)
