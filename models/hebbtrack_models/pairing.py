"""Which of a detector's boxes shows which track, and what the windows learn from that."""

import numpy as np

from hebbtrack_models.arrays import Bytes, Doubles, Integers, Record, Records, Singles, kernel
from hebbtrack_models.boxes import is_upright
from hebbtrack_models.silhouettes import bareness
from hebbtrack_models.templates import COLUMNS, FILL, ROWS, colour_at, colour_sharpness, likeness
from hebbtrack_models.windows import NOBODY, PERSON_ASPECT, WIDENING, shared_area

BOX_SPREAD, SIZE_SPREAD = 0.1, 0.2  # of a box about the truth: in its own size, and in the logarithm of its height
MAX_SPREAD = 0.35  # of its size: however long a track was hidden, one box does not reach further
COLOUR_WEIGHT = 6.0
MISS_COST = 8.0
UNSURE_COST = 3.0  # for a box with no sureness at all
STARTING_SURENESS = 0.35  # a less sure box only keeps a track going that can be seen anyway
SUPPORT = 0.6  # of a window that has only a box to show for itself
AGREEMENT = 0.2  # of its size: a window that is further from its box has fitted something else
CROWDED_SHARE = 0.45  # of the union with a window that has no box: it is that one's, if anyone's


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
                cost += UNSURE_COST * (1 - box.sureness)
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
def join(foreground: Bytes, windows: Records, boxes: Records, rows: Integers, columns: Integers) -> None:
    """Give those `rows` of the windows their boxes. A window that showed little, or something else, goes to its box."""
    for n, row in enumerate(rows):
        window, box = windows[row], boxes[columns[n]]
        _note(foreground, window, box)
        if window.support < SUPPORT / 2 or np.hypot(box.x - window.x, box.y - window.y) > AGREEMENT * size_of(window):
            window.x, window.y, window.support = box.x, box.y, SUPPORT
        window.support = max(window.support, SUPPORT)


@kernel
def start(foreground: Bytes, known: Records, boxes: Records, taken: Integers, windows: Records) -> int:
    """Make the first blank `windows` of the sure boxes that are not `taken`. Returns how many."""
    count = 0
    for j, box in enumerate(boxes):
        if count == len(windows) or box.sureness < STARTING_SURENESS or (taken == j).any() or _is_crowded(box, known):
            continue
        window = windows[count]
        window.x, window.y, window.height, window.upright = box.x, box.y, box.height, is_upright(box)
        window.width = PERSON_ASPECT * box.height if window.upright else box.width
        window.slot, window.part_of, window.support = NOBODY, NOBODY, 1.0
        _note(foreground, window, box)
        count += 1
    return count


@kernel
def _is_crowded(box: Record, known: Records) -> bool:
    for window in known:
        shared = shared_area(box, window, 1.0)
        union = box.width * box.height + window.width * window.height - shared
        if not window.detection and window.support > SUPPORT and shared > CROWDED_SHARE * union:
            return True
    return False


@kernel
def _note(foreground: Bytes, window: Record, box: Record) -> None:
    window.detection, window.sureness = box.index + 1, box.sureness
    window.seen_x, window.seen_y, window.seen_width, window.seen_height = box.x, box.y, box.width, box.height
    window.presumed = bareness(foreground, box)
