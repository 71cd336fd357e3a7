"""Explain the foreground by the tracks: each looks near its prediction for the most foreground of its own colours."""

import numpy as np

from hebbtrack_models import matching
from hebbtrack_models.arrays import Bytes, Doubles, Integers, Record, Records, Singles, kernel
from hebbtrack_models.templates import (
    COLUMNS,
    ROWS,
    colour_sharpness,
    precedence,
)
from hebbtrack_models.windows import WIDENING, shared_area

MAX_REACH_CELLS = 14
REACH_SPREADS = 3.0
EVIDENCE = 25.0  # the log-likelihood of a whole target, against which the motion prior is weighed
FIRST_STRIDE_X, FIRST_STRIDE_Y = 2, 3  # cells: a body is several times as large each way, so no peak is missed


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
    grid = matching.survey(planes, foreground, shelter, xs, ys)
    for rival in rivals:
        matching.mark_claims(grid, xs, ys, templates, rival, precedence(window, rival), sharpness)
    cells, template = grid.reshape(6, -1), matching.laid_out(templates[window.slot], len(ys))
    offs_x = (_centres(window.x, cell_x, 2 * reach_x + 1) - prior.x) / prior.spread_x
    offs_y = (_centres(window.y, cell_y, 2 * reach_y + 1) - prior.y) / prior.spread_y
    belief, c, r = _search(cells, template, offs_x, offs_y, sharpness)
    fine_x = _peak(belief[c - 1, r], belief[c, r], belief[c + 1, r]) if 0 < c < 2 * reach_x else 0.0
    fine_y = _peak(belief[c, r - 1], belief[c, r], belief[c, r + 1]) if 0 < r < 2 * reach_y else 0.0
    window.x += (c + fine_x - reach_x) * cell_x
    window.y += (r + fine_y - reach_y) * cell_y
    window.support, window.covered = matching.appraise(cells, c * len(ys) + r, template, sharpness)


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
    (first, last), around = matching.voting(template), (-1, -1)
    while True:
        for c in tried_c:
            for r in tried_r:
                if belief[c, r] == -np.inf:
                    alike = matching.match(cells, c * (ROWS + rows - 1) + r, template, first, last, sharpness)
                    # Student's t: people do turn and stop abruptly.
                    belief[c, r] = EVIDENCE * alike - 3 * np.log(np.float32(1 + (offs_x[c] ** 2 + offs_y[r] ** 2) / 6))
                    if belief[c, r] > belief[best_c, best_r]:
                        best_c, best_r = c, r
        if around == (best_c, best_r):
            return belief, best_c, best_r
        around = best_c, best_r
        tried_c = range(max(best_c - 1, 0), min(best_c + 2, columns))
        tried_r = range(max(best_r - 1, 0), min(best_r + 2, rows))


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
