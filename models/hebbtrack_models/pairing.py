"""Which of a detector's boxes shows which track, and what the windows learn from that."""

import numpy as np

from hebbtrack_models.arrays import Bytes, Doubles, Integers, Record, Records, Singles, kernel
from hebbtrack_models.boxes import is_upright
from hebbtrack_models.silhouettes import BARE_SHARE, share_of
from hebbtrack_models.templates import COLUMNS, FILL, ROWS, colour_at, colour_sharpness, likeness
from hebbtrack_models.windows import NOBODY, PERSON_ASPECT, WIDENING, shared_area

BOX_SPREAD, SIZE_SPREAD = 0.08, 0.15  # of a box about the truth: in its own size, and in the logarithm of its height
MAX_SPREAD = 0.35  # of its size: however long a track was hidden, one box does not reach further
COLOUR_WEIGHT = 6.0
MISS_COST = 8.0
UNSURE_COST = 3.0  # for a box with no sureness at all
LED_COST, HIDDEN_COST = 0.5, 1.0  # of two tracks on one body, the one that has its outline should get the box
STARTING_SURENESS = 0.35  # a less sure box only keeps a track going that can be seen anyway
SUPPORT = 0.6  # of a window that has only a box to show for itself
AGREEMENT = 0.2  # of its size: a window that is further from its box has fitted something else
HIDDEN_SHARE, MISSED_SHARE = (
    0.7,
    0.3,
)  # of its area that another has: one in front, and one that was seen when it was not
ATTACHED_SHARE = 0.35  # of the larger
CROWDED_SHARE = 0.6


@kernel
def arcs(
    planes: Bytes, templates: Singles, priors: Records, windows: Records, boxes: Records, brightness: float
) -> tuple[Doubles, Doubles, Doubles]:
    """The costs of the flow between the tracks' fitted `windows` and the `boxes`."""
    costs = np.full((len(windows), len(boxes)), np.inf)
    for i, window in enumerate(windows):
        prior = priors[i]
        for j, box in enumerate(boxes):
            if box.slot != NOBODY:
                costs[i, j] = 0.0 if box.slot == window.slot else np.inf
            elif box.sureness >= STARTING_SURENESS or prior.support > 0:
                cost = min(_strangeness(window, prior, box), _strangeness(prior, prior, box))
                cost += (
                    UNSURE_COST * (1 - box.sureness)
                    + LED_COST * window.led
                    + HIDDEN_COST * (window.support < SUPPORT / 2)
                )
                if cost < MISS_COST:
                    alike = _likeness(planes, templates[window.slot], window, box, colour_sharpness(brightness))
                    costs[i, j] = cost + COLOUR_WEIGHT * (1 - alike)
    return costs, np.full(len(windows), MISS_COST), np.zeros(len(boxes))


@kernel
def size_of(box: Record) -> float:
    return float(max(box.height, box.width))


@kernel
def _strangeness(place: Record, prior: Record, box: Record) -> float:
    """The negative log-likelihood of `box`, for a target at `place` that is as uncertain as its `prior`."""
    least = BOX_SPREAD * size_of(place)
    spread_x = min(np.hypot(least, prior.spread_x), MAX_SPREAD * size_of(place))
    spread_y = min(np.hypot(least, prior.spread_y), MAX_SPREAD * size_of(place) / 2)
    squares = ((box.x - place.x) / spread_x) ** 2 + ((box.y - place.y) / spread_y) ** 2
    return float((squares + (np.log(box.height / place.height) / SIZE_SPREAD) ** 2) / 2 + np.log(spread_x / least))


@kernel
def _likeness(planes: Bytes, template: Singles, window: Record, box: Record, sharpness: float) -> float:
    """Of the colours in `box` to those of the window's template."""
    width = WIDENING * (PERSON_ASPECT * box.height if window.upright else box.width)
    total, weight = 0.5e-3, 1e-3
    for row in range(ROWS):
        for column in range(COLUMNS):
            x, y = box.x + ((column + 0.5) / COLUMNS - 0.5) * width, box.y + ((row + 0.5) / ROWS - 0.5) * box.height
            if 0 <= x < planes.shape[2] and 0 <= y < planes.shape[1]:
                (luma, u, v), cell = colour_at(planes, int(x), int(y)), template[:, row, column]
                total += cell[FILL] ** 2 * likeness(luma - cell[0], u - cell[1], v - cell[2], sharpness)
                weight += cell[FILL] ** 2
    return float(total / weight)


@kernel
def join(windows: Records, boxes: Records, rows: Integers, columns: Integers) -> None:
    """Give those `rows` of the windows their boxes. One that is led, or showed little or something else, goes there."""
    for n, row in enumerate(rows):
        window, box = windows[row], boxes[columns[n]]
        _note(window, box)
        astray = np.hypot(box.x - window.x, box.y - window.y) > AGREEMENT * size_of(window)
        if window.led or astray or window.support < SUPPORT / 2:
            window.x, window.y, window.support = box.x, box.y, SUPPORT
        window.support = max(window.support, SUPPORT)


@kernel
def conceal(priors: Records, windows: Records) -> None:
    """Take the support from those windows that a detector leads, and that lie where it could not see them.

    Such a window fits whoever is in front nearly as well as its own target, and would follow them away.
    """
    for i, window in enumerate(windows):
        if not window.led or window.detection:
            continue
        place, behind, beside = window if priors[i].support > 0 else priors[i], 0.0, 0.0
        for j, other in enumerate(windows):
            if j != i and (other.detection or priors[j].support > 0):
                share = shared_area(place, other, 1.0) / (place.width * place.height)
                behind = max(behind, share * (other.y + other.height / 2 > place.y + place.height / 2))
                beside = max(beside, share * (other.detection > 0))
        was_hidden = priors[i].support == 0
        if behind > HIDDEN_SHARE or beside > MISSED_SHARE or (was_hidden and window.support < SUPPORT):
            window.support, window.covered = 0.0, min(2 * max(behind, beside), 1.0)


@kernel
def start(foreground: Bytes, known: Records, boxes: Records, only_bare: bool, windows: Records) -> int:
    """Make the first blank `windows` of the sure `boxes` that no `known` window has. Returns how many."""
    count = 0
    for box in boxes:
        if count == len(windows) or box.sureness < STARTING_SURENESS or _is_given(box, known):
            continue
        if _is_crowded(box, known) or (only_bare and share_of(foreground, box) >= BARE_SHARE):
            continue
        window = windows[count]
        window.x, window.y, window.height, window.upright = box.x, box.y, box.height, is_upright(box)
        window.width = PERSON_ASPECT * box.height if window.upright else box.width
        window.slot, window.part_of, window.support = NOBODY, NOBODY, 1.0
        _note(window, box)
        count += 1
    return count


@kernel
def attach(windows: Records, boxes: Records) -> None:
    """Give each box that is left over to the newcomer that lies most in it."""
    for box in boxes:
        best, most = -1, ATTACHED_SHARE
        for i, window in enumerate(windows):
            share = shared_area(box, window, 1.0) / max(box.width * box.height, window.width * window.height)
            if window.slot == NOBODY and not window.detection and share > most:
                best, most = i, share
        if best >= 0 and not _is_given(box, windows):
            _note(windows[best], box)


@kernel
def _is_given(box: Record, windows: Records) -> bool:
    given = False
    for window in windows:
        given |= window.detection == box.index + 1
    return given


@kernel
def _is_crowded(box: Record, known: Records) -> bool:
    """Whether the windows that can be seen explain it already. A detector may put one more box round a pair."""
    covered = 0.0
    for window in known:
        covered += shared_area(box, window, 1.0) * (window.support >= SUPPORT / 2 or not window.led)
    return bool(
        covered > CROWDED_SHARE * min(box.width, PERSON_ASPECT * box.height if is_upright(box) else np.inf) * box.height
    )


@kernel
def _note(window: Record, box: Record) -> None:
    window.detection, window.sureness = box.index + 1, box.sureness
    window.seen_x, window.seen_y, window.seen_width, window.seen_height = box.x, box.y, box.width, box.height
