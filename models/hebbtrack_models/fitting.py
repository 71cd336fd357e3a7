"""Explain the foreground by the tracks: each looks near its prediction for the most foreground of its own colours."""

import numpy as np

from hebbtrack_models.arrays import Bytes, Integers, Record, Records, Singles, kernel
from hebbtrack_models.shelter import hides
from hebbtrack_models.templates import (
    ANY_COLOUR,
    COLUMNS,
    FILL,
    ROWS,
    claim,
    colour_at,
    colour_sharpness,
    likeness,
    precedence,
)
from hebbtrack_models.windows import WIDENING, shared_area

MAX_REACH_CELLS = 14
REACH_SPREADS = 3.0
EMPTY_PENALTY = 0.35  # what it costs to expect the target where the background shows
EVIDENCE = 25.0  # the log-likelihood of a whole target, against which the motion prior is weighed

_SHOWN, _CLAIMED, _EXCUSED = 3, 4, 5


@kernel
def _survey(
    planes: Bytes,
    foreground: Bytes,
    shelter: Singles,
    templates: Singles,
    window: Record,
    rivals: Records,
    reach_x: int,
    reach_y: int,
    sharpness: float,
) -> Singles:
    """Sample the area to search, one value a cell: colour, foreground, rivals' claims, and where absence is excused."""
    grid = np.zeros((6, ROWS + 2 * reach_y, COLUMNS + 2 * reach_x), np.float32)
    cell_x, cell_y = WIDENING * window.width / COLUMNS, window.height / ROWS
    for row in range(grid.shape[1]):
        y = window.y + (row + 0.5 - grid.shape[1] / 2) * cell_y
        for column in range(grid.shape[2]):
            x = window.x + (column + 0.5 - grid.shape[2] / 2) * cell_x
            if not (0 <= x < foreground.shape[1] and 0 <= y < foreground.shape[0]):
                grid[_EXCUSED, row, column] = 1
                continue
            colour = colour_at(planes, int(x), int(y))
            grid[0, row, column], grid[1, row, column], grid[2, row, column] = colour
            shown = foreground[int(y), int(x)] / 255
            grid[_SHOWN, row, column] = shown
            grid[_EXCUSED, row, column] = max(shown, hides(shelter, x, y))
            if shown > 0:
                for rival in rivals:
                    theirs = precedence(window, rival) * claim(templates, rival, x, y, colour, sharpness)
                    grid[_CLAIMED, row, column] = max(grid[_CLAIMED, row, column], theirs)
    return grid


@kernel
def match(grid: Singles, template: Singles, sharpness: float) -> Singles:
    """For each shift, the mean over the template's fill p of  f max(m - claimed, 0) + penalty max(excused, s).

    f is the foreground, s the likeness of the colours, and m = any + (1 - any) s.
    """
    f = np.float32
    width = grid.shape[2]
    shifts_y, shifts_x = grid.shape[1] - ROWS + 1, width - COLUMNS + 1
    # Whole rows of the grid are scored, wrapped shifts too, which gives one long loop that vectorises.
    count = (shifts_y - 1) * width + shifts_x
    scores = np.zeros(shifts_y * width, np.float32)
    flat = grid.reshape(6, -1)
    y, u, v, shown, claimed, excused = flat[0], flat[1], flat[2], flat[_SHOWN], flat[_CLAIMED], flat[_EXCUSED]
    total = f(1e-6)
    for row in range(ROWS):
        for column in range(COLUMNS):
            fill = template[FILL, row, column]
            if fill < 0.1:
                continue
            total += fill
            ty, tu, tv = template[0, row, column], template[1, row, column], template[2, row, column]
            # Unsigned, so that no index is tested for wrapping round.
            start = np.uint64(row * width + column)
            for i in range(np.uint64(count)):
                cell = start + np.uint64(i)
                alike = likeness(y[cell] - ty, u[cell] - tu, v[cell] - tv, sharpness)
                gain = shown[cell] * max(f(ANY_COLOUR) + f(1 - ANY_COLOUR) * alike - claimed[cell], f(0))
                scores[i] += fill * (gain + f(EMPTY_PENALTY) * max(excused[cell], alike))
    scores /= total
    return scores.reshape(shifts_y, width)[:, :shifts_x]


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
    grid = _survey(planes, foreground, shelter, templates, window, rivals, reach_x, reach_y, sharpness)
    template = templates[window.slot]
    belief = match(grid, template, sharpness)
    best_row = best_column = 0
    for row in range(belief.shape[0]):
        off_y = (window.y + (row - reach_y) * cell_y - prior.y) / prior.spread_y
        for column in range(belief.shape[1]):
            off_x = (window.x + (column - reach_x) * cell_x - prior.x) / prior.spread_x
            # Student's t: people do turn and stop abruptly.
            belief[row, column] = EVIDENCE * belief[row, column] - 3 * np.log1p((off_x**2 + off_y**2) / 6)
            if belief[row, column] > belief[best_row, best_column]:
                best_row, best_column = row, column
    r, c = best_row, best_column
    fine_x = _peak(belief[r, c - 1], belief[r, c], belief[r, c + 1]) if 0 < c < 2 * reach_x else 0.0
    fine_y = _peak(belief[r - 1, c], belief[r, c], belief[r + 1, c]) if 0 < r < 2 * reach_y else 0.0
    window.x += (c + fine_x - reach_x) * cell_x
    window.y += (r + fine_y - reach_y) * cell_y
    _appraise(grid[:, r : r + ROWS, c : c + COLUMNS], template, window, sharpness)


@kernel
def _appraise(cells: Singles, template: Singles, window: Record, sharpness: float) -> None:
    expected, own, covered = 1e-6, 0.0, 0.0
    for r in range(ROWS):
        for c in range(COLUMNS):
            fill, shown, claimed = template[FILL, r, c], cells[_SHOWN, r, c], cells[_CLAIMED, r, c]
            alike = likeness(
                cells[0, r, c] - template[0, r, c],
                cells[1, r, c] - template[1, r, c],
                cells[2, r, c] - template[2, r, c],
                sharpness,
            )
            expected += fill * fill
            own += fill * shown * max(ANY_COLOUR + (1 - ANY_COLOUR) * alike - claimed, 0.0)
            covered += fill * (
                shown * min(2 * claimed, 1.0) + (cells[_EXCUSED, r, c] - shown) ** 2 * (cells[0, r, c] > 0)
            )
    window.support, window.covered = min(own / (0.8 * expected), 1.0), min(covered / expected, 1.0)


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
