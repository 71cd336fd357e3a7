"""What each target looks like just now, coarsely, and so which of them a pixel belongs to.

A template is 4 x ROWS x COLUMNS: the mean Y', Cb and Cr of each cell of the target's box, and how often the target
fills that cell. It follows the last second. Remembering who is who for longer is the learner's job.
"""

import numpy as np

from hebbtrack_models.arrays import Bytes, Doubles, Integers, Real, Record, Records, Singles, kernel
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
def colour_at(planes: Bytes, x: int, y: int) -> tuple[Real, Real, Real]:
    return np.float32(planes[0, y, x]), np.float32(planes[1, y, x]), np.float32(planes[2, y, x])


@kernel
def claim(
    templates: Singles, window: Record, x: float, y: float, colour: tuple[Real, Real, Real], sharpness: float
) -> float:
    """How well `window` explains a foreground pixel of `colour` at (x, y)."""
    column = ((x - window.x) / (WIDENING * window.width) + 0.5) * COLUMNS
    row = ((y - window.y) / window.height + 0.5) * ROWS
    if not (0 <= column < COLUMNS and 0 <= row < ROWS):
        return 0.0
    n, r, c = window.slot, int(row), int(column)
    dy, du, dv = colour[0] - templates[n, 0, r, c], colour[1] - templates[n, 1, r, c], colour[2] - templates[n, 2, r, c]
    worth = ANY_COLOUR + (1 - ANY_COLOUR) * likeness(dy, du, dv, sharpness)
    return float(min(1.5 * templates[n, FILL, r, c], 1.0) * worth)


@kernel
def precedence(window: Record, other: Record) -> float:
    """The weight of `other`'s claims against `window`'s: whoever's feet are lower in the picture is in front."""
    lead = (other.y + other.height / 2 - window.y - window.height / 2) / (0.06 * window.height)
    return float(BEHIND_CLAIM + (1 - BEHIND_CLAIM) * min(max(0.5 + lead / 2, 0.0), 1.0))


@kernel
def share_out(planes: Bytes, foreground: Bytes, templates: Singles, windows: Records, brightness: float) -> Bytes:
    """Give each foreground pixel under the windows to the one that explains it best: its index plus 1, else 0."""
    sharpness = colour_sharpness(brightness)
    owners: Bytes = np.zeros(foreground.shape, np.uint8)
    for i, window in enumerate(windows):
        left, right = span(window.x, WIDENING * window.width, owners.shape[1])
        top, bottom = span(window.y, 1.06 * window.height, owners.shape[0])
        for y in range(top, bottom):
            for x in range(left, right):
                if foreground[y, x] == 0:
                    continue
                flank = window.upright and abs(x + 0.5 - window.x) > TRUNK * window.width + 1
                colour = colour_at(planes, x, y)
                mine = claim(templates, window, x + 0.5, y + 0.5, colour, sharpness) if flank or owners[y, x] else 1.0
                if flank and mine < LEAST_FLANK_CLAIM:
                    continue
                if owners[y, x]:
                    other = windows[owners[y, x] - 1]
                    theirs = claim(templates, other, x + 0.5, y + 0.5, colour, sharpness)
                    if mine * precedence(other, window) <= theirs * precedence(window, other):
                        continue
                owners[y, x] = i + 1
    return owners


@kernel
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
    for row in range(ROWS):
        y = box.y + ((row + 0.5) / ROWS - 0.5) * box.height
        for column in range(COLUMNS):
            x = box.x + ((column + 0.5) / COLUMNS - 0.5) * WIDENING * box.width
            inside = 0 <= x < owners.shape[1] and 0 <= y < owners.shape[0]
            if not inside or owners[int(y), int(x)] not in (0, owner):
                continue
            flank = abs(x - box.x) / box.width - TRUNK if box.upright else 0.0
            shown = foreground[int(y), int(x)] / 255 * min(1 - FLANK_FADE * flank, 1.0)
            fill = template[FILL, row, column]
            if fill > SURE_FILL and due_s > 0:
                note(shelter, x, y, foreground[int(y), int(x)] / 255, due_s)
            heed = 1.0 if shown > fill else 1 - hides(shelter, x, y)
            template[FILL, row, column] += heed * rate * (shown - fill)
            share = min(rate * shown / (template[FILL, row, column] + 1e-6), 1.0)
            for plane in range(3):
                template[plane, row, column] += share * (planes[plane, int(y), int(x)] - template[plane, row, column])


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
            rate, due_s = weight_s / learned_s[slot], elapsed_s * target.confirmed * min(pace**2, 1.0)
            imprint(planes, foreground, owners, shelter, templates[slot], target, matched[i] + 1, rate, due_s)
