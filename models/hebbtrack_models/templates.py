"""What each target looks like just now, coarsely, and so which of them a pixel belongs to.

A template is 4 x ROWS x COLUMNS: the mean Y', Cb and Cr of each cell of the target's box, and how often the target
fills that cell. It follows the last second. Remembering who is who for longer is the learner's job.
"""

import numpy as np

from hebbtrack_models.arrays import Bytes, Doubles, Integers, Real, Record, Records, Singles, kernel, pixel_kernel, upto
from hebbtrack_models.shelter import hides, note
from hebbtrack_models.windows import WIDENING, span

ROWS, COLUMNS = 24, 12
FILL = 3
TRUNK, FLANK_FADE = 0.33, 2.9  # widths from the spine: what lies further out is likelier a neighbour
LEAST_FLANK_CLAIM = 0.3
WALKING = 0.3  # heights a second; a box that stays put may be empty because it is wrong, and would excuse itself
SURE_FILL = 0.75  # a cell that is nearly always filled and now is not, is hidden
MEMORY_S, OTHER_MEMORY_S = 1.0, 0.3  # a vehicle's box changes faster than a person's

CHROMA_WEIGHT = 2.5
COLOUR_TOLERANCE = 0.22  # of the scene's brightness: the distance at which two colours are half alike
ANY_COLOUR = 0.25  # what foreground of a wrong colour is worth, since people turn round
BEHIND_CLAIM = 0.9  # how much the claim of a target further back counts


@kernel
def colour_sharpness(brightness: float) -> float:
    return 1 / (COLOUR_TOLERANCE * brightness) ** 2


@kernel
def likeness(dy: float, du: float, dv: float, sharpness: float) -> Real:
    """1 / (1 + (distance / tolerance)^2), where `sharpness` is 1 / tolerance^2."""
    f = np.float32
    return f(1) / (f(1) + f(sharpness) * (dy * dy + f(CHROMA_WEIGHT**2) * (du * du + dv * dv)))


@kernel
def colour_at(planes: Bytes, x: Real, y: Real) -> tuple[Real, Real, Real]:
    return np.float32(planes[0, y, x]), np.float32(planes[1, y, x]), np.float32(planes[2, y, x])


@kernel
def column_at(window: Record, x: float) -> int:
    """Of the window's template, or -1."""
    column = ((x - window.x) / (WIDENING * window.width) + 0.5) * COLUMNS
    return int(column) if 0 <= column < COLUMNS else -1


@kernel
def row_at(window: Record, y: float) -> int:
    row = ((y - window.y) / window.height + 0.5) * ROWS
    return int(row) if 0 <= row < ROWS else -1


@kernel
def claim(
    templates: Singles, slot: int, row: int, column: int, colour: tuple[Real, Real, Real], sharpness: float
) -> Real:
    """How well a cell of a template explains a foreground pixel of `colour`."""
    f = np.float32
    if row < 0 or column < 0:
        return f(0)
    n, r, c = np.uint64(slot), np.uint64(row), np.uint64(column)
    dy, du, dv = colour[0] - templates[n, 0, r, c], colour[1] - templates[n, 1, r, c], colour[2] - templates[n, 2, r, c]
    return min(f(1.5) * templates[n, FILL, r, c], f(1)) * worth(likeness(dy, du, dv, sharpness))


@kernel
def worth(alike: Real) -> Real:
    """Of a foreground pixel whose colour is so alike."""
    return np.float32(ANY_COLOUR) + np.float32(1 - ANY_COLOUR) * alike


@kernel
def precedence(window: Record, other: Record) -> float:
    """The weight of `other`'s claims against `window`'s: whoever's feet are lower in the picture is in front."""
    lead = (other.y + other.height / 2 - window.y - window.height / 2) / (0.06 * window.height)
    return float(BEHIND_CLAIM + (1 - BEHIND_CLAIM) * min(max(0.5 + lead / 2, 0.0), 1.0))


@kernel
def share_out(
    planes: Bytes, foreground: Bytes, templates: Singles, windows: Records, brightness: float, owners: Bytes
) -> None:
    """Give each foreground pixel under the windows to the one that explains it best: its index plus 1 in `owners`."""
    for index in range(len(windows)):
        _take_share(planes, foreground, templates, windows, index, colour_sharpness(brightness), owners)


@pixel_kernel
def _take_share(
    planes: Bytes, foreground: Bytes, templates: Singles, windows: Records, index: int, sharpness: float, owners: Bytes
) -> None:
    window = windows[index]
    left, right = span(window.x, WIDENING * window.width, owners.shape[1])
    top, bottom = span(window.y, 1.06 * window.height, owners.shape[0])
    for x in upto(left, right):
        column = column_at(window, x + 0.5)
        flank = window.upright and abs(x + 0.5 - window.x) > TRUNK * window.width + 1
        for y in upto(top, bottom):
            if foreground[y, x] == 0:
                continue
            if flank or owners[y, x]:
                colour = colour_at(planes, x, y)
                mine = claim(templates, window.slot, row_at(window, y + 0.5), column, colour, sharpness)
                if flank and mine < LEAST_FLANK_CLAIM:
                    continue
                if owners[y, x]:
                    other = windows[owners[y, x] - 1]
                    theirs = claim(
                        templates, other.slot, row_at(other, y + 0.5), column_at(other, x + 0.5), colour, sharpness
                    )
                    if mine * precedence(other, window) <= theirs * precedence(window, other):
                        continue
            owners[y, x] = index + 1


@pixel_kernel
def imprint(
    planes: Bytes,
    foreground: Bytes,
    owners: Bytes,
    shelter: Singles,
    template: Singles,
    box: Record,
    owner: int,
    rate: float,
    due_s: float,
) -> None:
    """Move `template` towards what `box` shows, except in the cells that belong to another than `owner`."""
    f = np.float32
    for column in range(COLUMNS):
        across = ((column + 0.5) / COLUMNS - 0.5) * WIDENING
        if not 0 <= box.x + across * box.width < owners.shape[1]:
            continue
        x, trust = (
            np.uint64(box.x + across * box.width),
            f(min(1 - FLANK_FADE * (abs(across) - TRUNK) * box.upright, 1)),
        )
        for row in range(ROWS):
            down = box.y + ((row + 0.5) / ROWS - 0.5) * box.height
            if not 0 <= down < owners.shape[0]:
                continue
            y = np.uint64(np.int64(down))
            if owners[y, x] != 0 and owners[y, x] != owner:
                continue
            sure, fill = f(foreground[y, x]) * f(1 / 255), template[FILL, row, column]
            if fill > SURE_FILL and due_s > 0:
                note(shelter, x, y, sure, f(due_s))
            shown = sure * trust
            fill += (f(1) - f(shown <= fill) * hides(shelter, x, y)) * f(rate) * (shown - fill)
            template[FILL, row, column] = fill
            share = min(f(rate) * shown / (fill + f(1e-6)), f(1))
            for plane in range(3):
                template[plane, row, column] += share * (f(planes[plane, y, x]) - template[plane, row, column])


@kernel
def learn(
    planes: Bytes,
    foreground: Bytes,
    owners: Bytes,
    shelter: Singles,
    templates: Singles,
    learned_s: Doubles,
    targets: Records,
    windows: Records,
    matched: Integers,
    elapsed_s: float,
) -> None:
    """Imprint each target that has a window, the faster the clearer the view. A tentative one keeps only the last."""
    for i, target in enumerate(targets):
        if matched[i] >= 0:
            window, slot = windows[matched[i]], target.slot
            if not target.confirmed:
                templates[slot] = 0
            weight_s = elapsed_s * window.support**2 * (1 - window.overlap) ** 3 + 1e-9
            memory_s = MEMORY_S if target.upright else OTHER_MEMORY_S
            learned_s[slot] = min(learned_s[slot] * target.confirmed, memory_s) + weight_s
            pace = np.hypot(target.velocity[0], target.velocity[1]) / (WALKING * target.height)
            rate, due_s = (
                weight_s / learned_s[slot],
                elapsed_s * target.confirmed * (not window.presumed) * min(pace**2, 1.0),
            )
            rate = max(rate, target.jolt * (1 - window.overlap))
            imprint(planes, foreground, owners, shelter, templates[slot], target, matched[i] + 1, rate, due_s)
