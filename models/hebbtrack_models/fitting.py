"""Explain the foreground by the tracks: each looks near its prediction for the most foreground of its own colours."""

import numpy as np

from hebbtrack_models.arrays import Bytes, Doubles, Integers, Real, Record, Records, Singles, kernel, pixel_kernel, upto
from hebbtrack_models.shelter import hides
from hebbtrack_models.templates import (
    COLUMNS,
    FILL,
    ROWS,
    claim,
    colour_at,
    colour_sharpness,
    column_at,
    likeness,
    precedence,
    row_at,
    worth,
)
from hebbtrack_models.windows import WIDENING, shared_area

MAX_REACH_CELLS = 14
REACH_SPREADS = 3.0
EMPTY_PENALTY = 0.35  # what it costs to expect the target where the background shows
EVIDENCE = 25.0  # the log-likelihood of a whole target, against which the motion prior is weighed
LEAST_FILL = 0.1  # a cell of the template that is emptier has no say in where the target is
FIRST_STRIDE_X, FIRST_STRIDE_Y = 2, 3  # cells: a body is several times as large each way, so no peak is missed

_SHOWN, _CLAIMED, _EXCUSED = 3, 4, 5
_SAY = FILL + 1
_LANES = 16


@pixel_kernel
def _survey(planes: Bytes, foreground: Bytes, shelter: Singles, xs: Doubles, ys: Doubles) -> Singles:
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
def _mark_claims(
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
    for i in upto(0, flat.shape[1]):
        flat[_SAY, i] /= total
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
def _voting(says: Singles) -> tuple[int, int]:
    """The stretch that has any say, widened if it can be to whole vectors, so that no cells are left to do singly."""
    first, last = 0, len(says)
    while first < last and not says[first]:
        first += 1
    while last > first and not says[last - 1]:
        last -= 1
    length = min(-((first - last) // _LANES) * _LANES, len(says))
    first = min(first, len(says) - length)
    return first, first + length


@kernel
def _peak(before: float, at: float, after: float) -> float:
    """The offset of the top of the parabola through three values."""
    bend = before - 2 * at + after
    return min(max(0.5 * (before - after) / bend, -0.5), 0.5) if bend < 0 else 0.0


@kernel
def _fit_one(
    planes: Bytes,
    foreground: Bytes,
    shelter: Singles,
    templates: Singles,
    prior: Record,
    window: Record,
    rivals: Records,
    spreads: float,
    sharpness: float,
) -> None:
    """Move `window` to the most probable place around where it is, given the `prior`."""
    cell_x, cell_y = WIDENING * window.width / COLUMNS, window.height / ROWS
    reach_x = min(int(spreads * prior.spread_x / cell_x) + 2, MAX_REACH_CELLS)
    reach_y = min(int(spreads * prior.spread_y / cell_y) + 2, MAX_REACH_CELLS)
    xs, ys = _centres(window.x, cell_x, COLUMNS + 2 * reach_x), _centres(window.y, cell_y, ROWS + 2 * reach_y)
    grid = _survey(planes, foreground, shelter, xs, ys)
    for rival in rivals:
        _mark_claims(grid, xs, ys, templates, rival, precedence(window, rival), sharpness)
    cells, template = grid.reshape(6, -1), laid_out(templates[window.slot], len(ys))
    offs_x = (_centres(window.x, cell_x, 2 * reach_x + 1) - prior.x) / prior.spread_x
    offs_y = (_centres(window.y, cell_y, 2 * reach_y + 1) - prior.y) / prior.spread_y
    belief, c, r = _search(cells, template, offs_x, offs_y, sharpness)
    fine_x = _peak(belief[c - 1, r], belief[c, r], belief[c + 1, r]) if 0 < c < 2 * reach_x else 0.0
    fine_y = _peak(belief[c, r - 1], belief[c, r], belief[c, r + 1]) if 0 < r < 2 * reach_y else 0.0
    window.x += (c + fine_x - reach_x) * cell_x
    window.y += (r + fine_y - reach_y) * cell_y
    window.support, window.covered = _appraise(cells, c * len(ys) + r, template, sharpness)


@kernel
def _centres(middle: float, spacing: float, count: int) -> Doubles:
    places = np.empty(count)
    for i in range(count):
        places[i] = middle + (i + 0.5 - count / 2) * spacing
    return places


@kernel
def _search(
    cells: Singles, template: Singles, offs_x: Doubles, offs_y: Doubles, sharpness: float
) -> tuple[Doubles, int, int]:
    """Try a lattice of shifts, and climb from the best. Returns the log-probability of those tried, and the top.

    The `offs` are each shift's distance from the prediction, in its standard deviations.
    """
    columns, rows = len(offs_x), len(offs_y)
    belief = np.full((columns, rows), -np.inf)
    best_c, best_r = columns // 2, rows // 2
    tried_c = range(best_c % FIRST_STRIDE_X, columns, FIRST_STRIDE_X)
    tried_r = range(best_r % FIRST_STRIDE_Y, rows, FIRST_STRIDE_Y)
    around, (first, last) = (-1, -1), _voting(template[_SAY])
    while around != (best_c, best_r):
        around = (best_c, best_r) if belief[best_c, best_r] > -np.inf else around
        for c in tried_c:
            for r in tried_r:
                if belief[c, r] == -np.inf:
                    likelihood = EVIDENCE * match(cells, c * (ROWS + rows - 1) + r, template, first, last, sharpness)
                    # Student's t: people do turn and stop abruptly.
                    belief[c, r] = likelihood - 3 * np.log(np.float32(1 + (offs_x[c] ** 2 + offs_y[r] ** 2) / 6))
                    if belief[c, r] > belief[best_c, best_r]:
                        best_c, best_r = c, r
        tried_c = range(max(best_c - 1, 0), min(best_c + 2, columns))
        tried_r = range(max(best_r - 1, 0), min(best_r + 2, rows))
    return belief, best_c, best_r


@kernel
def _appraise(cells: Singles, start: int, template: Singles, sharpness: float) -> tuple[float, float]:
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


@kernel
def _near(windows: Records, index: int, placed: Integers, margin: float) -> Records:
    window = windows[index]
    near = np.zeros(len(windows), np.bool_)
    for j in placed:
        near[j] = j != index and shared_area(window, windows[j], margin) > 0
    return windows[near]


@kernel
def fit(
    planes: Bytes, foreground: Bytes, shelter: Singles, templates: Singles, priors: Records, brightness: float
) -> Records:
    """A window for each prior: placed front to back, then, where they touch, again with all the others known."""
    sharpness = colour_sharpness(brightness)
    windows = priors.copy()
    rank = np.empty(len(priors))
    for i, prior in enumerate(priors):
        rank[i] = -(prior.y + prior.height * (0.5 + prior.support))
    order = np.argsort(rank)
    for placed, i in enumerate(order):
        rivals = _near(windows, i, order[:placed], 2.5)
        _fit_one(planes, foreground, shelter, templates, priors[i], windows[i], rivals, REACH_SPREADS, sharpness)
    for i in order:
        rivals = _near(windows, i, order, 1.5)
        if len(rivals):
            _fit_one(
                planes, foreground, shelter, templates, priors[i], windows[i], rivals, REACH_SPREADS / 2, sharpness
            )
    return windows
