"""The window: a box that is thought to hold one target.

Boxes in the models are `x, y, width, height` in pixels of the working planes, with x and y at the centre.
"""

import numpy as np

from hebbtrack_models.arrays import Areas, Bytes, Record, Records, kernel, pixel_kernel, upto

PERSON_ASPECT = 0.36  # width over height of the tight box around a walking person
WIDENING = 1.2  # for arms and strides: it makes that box the shape of the paper's window, 0.8 m by 1.85 m
NOBODY = -1

WINDOW = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("width", "f8"),
        ("height", "f8"),
        ("spread_x", "f8"),  # how far off the box may be, as a standard deviation
        ("spread_y", "f8"),
        ("slot", "i8"),  # of the track that proposed it, or NOBODY for a newcomer
        ("upright", "?"),  # shaped like a person, so the perspective tells its size
        ("confirmed", "?"),  # of the track that proposed it
        ("doubted", "?"),  # that track is new, or has lately been touched or hidden
        ("support", "f8"),  # the share of a whole target that it, and only it, explains
        ("covered", "f8"),  # the share that lies behind other targets or the scenery
        ("overlap", "f8"),  # the largest share of its area that another window has too
        ("alone", "?"),  # no other track's window lies in its blob
        ("whole", "?"),  # and the blob is one body, all its own
        ("figure", "?"),  # its blob has the figure of one person
        ("pair", "?"),  # or two heads
        ("part_of", "i8"),  # the slot of a larger window in the same body, or NOBODY
        ("girth", "f8"),  # of its blob; 0 if that is only a scrap of it
        ("rim", "f8"),  # below a half for a ghost or a pool of light
        ("substance", "f8"),  # below a half for a shadow
        ("shade", "f8"),  # the share of the background's light that it has, on average
        ("left", "f8"),  # the outline of the foreground that it owns
        ("top", "f8"),
        ("right", "f8"),
        ("bottom", "f8"),
        ("highest", "f8"),  # how far the foreground of any owner reaches above and below that
        ("lowest", "f8"),
        ("centroid_x", "f8"),
        ("presumed", "?"),  # its foreground is taken on a detector's word
        ("led", "?"),  # its track goes by a detector's boxes, as its foreground is no clean figure
        ("detection", "i8"),  # the index plus 1 of the detector's box that shows it, or 0
        ("sureness", "f8"),  # of that box, and where it is
        ("seen_x", "f8"),
        ("seen_y", "f8"),
        ("seen_width", "f8"),
        ("seen_height", "f8"),
    ],
    align=True,
)


@kernel
def span(centre: float, length: float, limit: int) -> tuple[int, int]:
    """The pixels, from the first to one past the last, that a box covers along one axis of the frame."""
    first = min(max(round(centre - length / 2), 0), limit)
    return first, min(max(round(centre + length / 2), first), limit)


@kernel
def shared_area(a: Record, b: Record, margin: float) -> float:
    """The area that two boxes have in common, when both are scaled by `margin`."""
    across = min(margin * (a.width + b.width) / 2 - abs(a.x - b.x), margin * min(a.width, b.width))
    down = min(margin * (a.height + b.height) / 2 - abs(a.y - b.y), margin * min(a.height, b.height))
    return float(max(across, 0.0) * max(down, 0.0))


@kernel
def detect_occlusion(windows: Records) -> None:
    """Zeng and Chen's occlusion detector: note how much each window overlaps another."""
    for i, window in enumerate(windows):
        window.overlap = 0.0
        for j, other in enumerate(windows):
            if i != j:
                window.overlap = max(window.overlap, shared_area(window, other, 1.0) / (window.width * window.height))


@pixel_kernel
def cover(held: Bytes, masked: Bytes, before: Areas, windows: Records, margin: float) -> Areas:
    """Let `held` be 1 where `masked` is, and under confirmed targets that are visible, scaled by `margin`.

    Returns the areas of those, which are `before` in the next call.
    """
    for area in range(len(before)):
        for y in upto(before[area, 0], before[area, 1]):
            for x in upto(before[area, 2], before[area, 3]):
                held[y, x] = masked[y, x]
    areas = np.zeros((len(windows), 4), np.int64)
    for i, window in enumerate(windows):
        if window.support > 0 and (window.confirmed or window.presumed):
            areas[i, 0], areas[i, 1] = span(window.y, margin * window.height, held.shape[0])
            areas[i, 2], areas[i, 3] = span(window.x, margin * window.width + 2 * window.spread_x, held.shape[1])
            held[areas[i, 0] : areas[i, 1], areas[i, 2] : areas[i, 3]] = 1
    return areas
