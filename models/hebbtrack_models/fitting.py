"""Explain the foreground by the tracks: each looks near its prediction for the most foreground of its own colours.

A template is 4 x ROWS x COLUMNS: the mean Y', Cb and Cr of each cell of the target's box, and how often the target
fills that cell.
"""

import numpy as np

from hebbtrack_models.arrays import Bytes, Integers, Record, Records, Singles, kernel
from hebbtrack_models.windows import shared_area, span

ROWS, COLUMNS = 24, 12
FILL = 3
WIDENING = 1.2  # the template is wider than the box, for arms and strides
MAX_REACH_CELLS = 14
REACH_SPREADS = 3.0

CHROMA_WEIGHT = 2.5
COLOUR_TOLERANCE = 0.22  # of the scene's contrast: the distance at which two colours are half alike
ANY_COLOUR = 0.25  # what foreground of a wrong colour is worth, since people turn round
EMPTY_PENALTY = 0.35  # what it costs to expect the target where the background shows
BEHIND_CLAIM = 0.6  # how much the claim of a target further back counts
EVIDENCE = 25.0  # the log-likelihood of a whole target, against which the motion prior is weighed

_SHOWN, _CLAIMED, _EXCUSED = 3, 4, 5


@kernel
def likeness(dy: float, du: float, dv: float, sharpness: float) -> float:
    """1 / (1 + (distance / tolerance)^2), where `sharpness` is 1 / tolerance^2."""
    f = np.float32
    return f(1) / (f(1) + f(sharpness) * (dy * dy + f(CHROMA_WEIGHT**2) * (du * du + dv * dv)))


@kernel
def _claim(template: Singles, window: Record, x: float, y: float, colour: Singles, sharpness: float) -> float:
    """How well `window` explains a foreground pixel of `colour` at (x, y)."""
    column = ((x - window.x) / (WIDENING * window.width) + 0.5) * COLUMNS
    row = ((y - window.y) / window.height + 0.5) * ROWS
    if not (0 <= column < COLUMNS and 0 <= row < ROWS):
        return 0.0
    r, c = int(row), int(column)
    alike = likeness(
        colour[0] - template[0, r, c], colour[1] - template[1, r, c], colour[2] - template[2, r, c], sharpness
    )
    return float(min(1.5 * template[FILL, r, c], 1.0) * (ANY_COLOUR + (1 - ANY_COLOUR) * alike))


@kernel
def _precedence(window: Record, other: Record) -> float:
    """The weight of `other`'s claims against `window`'s: whoever's feet are lower in the picture is in front."""
    lead = (other.y + other.height / 2 - window.y - window.height / 2) / (0.06 * window.height)
    return float(BEHIND_CLAIM + (1 - BEHIND_CLAIM) * min(max(0.5 + lead / 2, 0.0), 1.0))


@kernel
def _survey(
    planes: Bytes,
    foreground: Bytes,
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
    colour = np.empty(3, np.float32)
    for row in range(grid.shape[1]):
        y = window.y + (row + 0.5 - grid.shape[1] / 2) * cell_y
        for column in range(grid.shape[2]):
            x = window.x + (column + 0.5 - grid.shape[2] / 2) * cell_x
            if not (0 <= x < foreground.shape[1] and 0 <= y < foreground.shape[0]):
                grid[_EXCUSED, row, column] = 1
                continue
            for plane in range(3):
                grid[plane, row, column] = colour[plane] = planes[plane, int(y), int(x)]
            shown = foreground[int(y), int(x)] / 255
            grid[_SHOWN, row, column] = grid[_EXCUSED, row, column] = shown
            if shown > 0:
                for rival in rivals:
                    claim = _precedence(window, rival) * _claim(templates[rival.slot], rival, x, y, colour, sharpness)
                    grid[_CLAIMED, row, column] = max(grid[_CLAIMED, row, column], claim)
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
    total = f(1e-6)
    for row in range(ROWS):
        for column in range(COLUMNS):
            fill = template[FILL, row, column]
            if fill < 0.1:
                continue
            total += fill
            ty, tu, tv = template[0, row, column], template[1, row, column], template[2, row, column]
            start = row * width + column
            y, u, v = flat[0, start:], flat[1, start:], flat[2, start:]
            shown, claimed, excused = flat[_SHOWN, start:], flat[_CLAIMED, start:], flat[_EXCUSED, start:]
            for i in range(count):
                alike = likeness(y[i] - ty, u[i] - tu, v[i] - tv, sharpness)
                gain = shown[i] * max(f(ANY_COLOUR) + f(1 - ANY_COLOUR) * alike - claimed[i], f(0))
                scores[i] += fill * (gain + f(EMPTY_PENALTY) * max(excused[i], alike))
    return scores.reshape(shifts_y, width)[:, :shifts_x] / total


@kernel
def _peak(before: float, at: float, after: float) -> float:
    """The offset of the top of the parabola through three values."""
    bend = before - 2 * at + after
    return min(max(0.5 * (before - after) / bend, -0.5), 0.5) if bend < 0 else 0.0


@kernel
def _fit_one(
    planes: Bytes,
    foreground: Bytes,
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
    grid = _survey(planes, foreground, templates, window, rivals, reach_x, reach_y, sharpness)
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
            covered += fill * shown * min(2 * claimed, 1.0)
    window.support, window.covered = min(own / (0.8 * expected), 1.0), min(covered / expected, 1.0)


@kernel
def _near(windows: Records, index: int, placed: Integers, margin: float) -> Records:
    window = windows[index]
    near = np.zeros(len(windows), np.bool_)
    for j in placed:
        near[j] = j != index and shared_area(window, windows[j], margin) > 0
    return windows[near]


@kernel
def fit(planes: Bytes, foreground: Bytes, templates: Singles, priors: Records, contrast: float) -> Records:
    """One window for each of the `priors`: placed front to back, then, where they touch, again with all others known."""
    sharpness = 1 / (COLOUR_TOLERANCE * contrast) ** 2
    windows = priors.copy()
    rank = np.empty(len(priors))
    for i, prior in enumerate(priors):
        rank[i] = -(prior.y + prior.height * (0.5 + prior.support))
    order = np.argsort(rank)
    for placed, i in enumerate(order):
        rivals = _near(windows, i, order[:placed], 2.5)
        _fit_one(planes, foreground, templates, priors[i], windows[i], rivals, REACH_SPREADS, sharpness)
    for i in order:
        rivals = _near(windows, i, order, 1.5)
        if len(rivals):
            _fit_one(planes, foreground, templates, priors[i], windows[i], rivals, REACH_SPREADS / 2, sharpness)
    return windows


@kernel
def share_out(planes: Bytes, foreground: Bytes, templates: Singles, windows: Records, contrast: float) -> Bytes:
    """Give each foreground pixel under the windows to the one that explains it best: its index plus 1, else 0."""
    sharpness = 1 / (COLOUR_TOLERANCE * contrast) ** 2
    owners = np.zeros(foreground.shape, np.uint8)
    colour = np.empty(3, np.float32)
    for i, window in enumerate(windows):
        left, right = span(window.x, WIDENING * window.width, owners.shape[1])
        top, bottom = span(window.y, 1.06 * window.height, owners.shape[0])
        for y in range(top, bottom):
            for x in range(left, right):
                if foreground[y, x] == 0:
                    continue
                if owners[y, x]:
                    other = windows[owners[y, x] - 1]
                    for plane in range(3):
                        colour[plane] = planes[plane, y, x]
                    mine = _claim(templates[window.slot], window, x + 0.5, y + 0.5, colour, sharpness)
                    theirs = _claim(templates[other.slot], other, x + 0.5, y + 0.5, colour, sharpness)
                    if mine * _precedence(other, window) <= theirs * _precedence(window, other):
                        continue
                owners[y, x] = i + 1
    return owners


@kernel
def imprint(
    planes: Bytes, foreground: Bytes, owners: Bytes, template: Singles, box: Record, owner: int, rate: float
) -> None:
    """Move `template` towards what `box` shows, except in the cells that belong to another than `owner`."""
    for row in range(ROWS):
        y = box.y + ((row + 0.5) / ROWS - 0.5) * box.height
        for column in range(COLUMNS):
            x = box.x + ((column + 0.5) / COLUMNS - 0.5) * WIDENING * box.width
            inside = 0 <= x < owners.shape[1] and 0 <= y < owners.shape[0]
            if not inside or owners[int(y), int(x)] not in (0, owner):
                continue
            shown = foreground[int(y), int(x)] / 255
            template[FILL, row, column] += rate * (shown - template[FILL, row, column])
            share = rate * shown / (template[FILL, row, column] + 1e-6)
            for plane in range(3):
                template[plane, row, column] += share * (planes[plane, int(y), int(x)] - template[plane, row, column])
