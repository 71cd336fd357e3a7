"""Where a target is taken to be within its box, when the foreground does not say.

Someone who has been there since the first frame is part of the background. Once a detector has seen them, their
foreground is *presumed*: drawn in by hand, so that templates, patches and the learner work as for anyone else.
"""

from hebbtrack_models.arrays import Bytes, Record, Records, kernel
from hebbtrack_models.windows import span

HEAD_HEIGHT, HEAD_WIDTH, TRUNK_WIDTH = 0.15, 0.35, 0.65  # shares of a person's box
OTHER_WIDTH = 0.8
FULL_SHARE, BARE_SHARE = 0.6, 0.3  # of a silhouette that is foreground: nothing is presumed, and all is


@kernel
def _across(box: Record, y: int, columns: int) -> tuple[int, int]:
    """The silhouette's pixels in one row."""
    head = y < box.y - (0.5 - HEAD_HEIGHT) * box.height
    share = OTHER_WIDTH if box.width > box.height / 2 else HEAD_WIDTH if head else TRUNK_WIDTH
    return span(box.x, share * box.width, columns)


@kernel
def bareness(foreground: Bytes, box: Record) -> float:
    """From 0 to 1: how far the foreground fails to show what is in `box`."""
    total, count = 0.0, 1e-6
    top, bottom = span(box.y, box.height, foreground.shape[0])
    for y in range(top, bottom):
        left, right = _across(box, y, foreground.shape[1])
        for x in range(left, right):
            total, count = total + foreground[y, x] / 255, count + 1
    return min(max((FULL_SHARE - total / count) / (FULL_SHARE - BARE_SHARE), 0.0), 1.0)


@kernel
def presume(foreground: Bytes, windows: Records) -> None:
    for window in windows:
        top, bottom = span(window.y, window.height, foreground.shape[0])
        for y in range(top, bottom if window.presumed > 0 else top):
            left, right = _across(window, y, foreground.shape[1])
            for x in range(left, right):
                foreground[y, x] = max(foreground[y, x], int(255 * min(2 * window.presumed, 1.0)))


@kernel
def seize(foreground: Bytes, owners: Bytes, windows: Records, index: int) -> None:
    """Give a window that has no template yet the foreground of its silhouette, unless that is nearer another's spine."""
    window = windows[index]
    top, bottom = span(window.y, window.height, foreground.shape[0])
    left, right = span(window.x, window.width, foreground.shape[1])
    for y in range(top, bottom):
        for x in range(left, right):
            if foreground[y, x]:
                other = windows[owners[y, x] - 1] if owners[y, x] else window
                if abs(x + 0.5 - window.x) / window.width <= abs(x + 0.5 - other.x) / other.width:
                    owners[y, x] = index + 1
