"""Where a target is taken to be within its box, when the foreground cannot say.

Someone who has been there since the first picture is part of the background. Once a detector has seen them, the
background there is *tainted*. Their foreground is drawn in by hand on it, so that templates, patches and the learner
work as for anyone else; and what they uncover is background at once, with no ghost.
"""

from hebbtrack_models.arrays import Bytes, Record, Records, kernel, pixel_kernel, upto
from hebbtrack_models.pixels import Model
from hebbtrack_models.windows import shared_area, span

HEAD_HEIGHT, HEAD_WIDTH, TRUNK_WIDTH = 0.15, 0.35, 0.65  # shares of a person's box
OTHER_WIDTH = 0.8
BARE_SHARE = 0.15  # of a silhouette: with less foreground than this, the background has the target in it
MOSTLY = 0.5
TAINT_MARGIN = 0.06  # of a box's height, on every side


@kernel
def _across(box: Record, y: int, columns: int) -> tuple[int, int]:
    """The silhouette's pixels in one row."""
    head = y < box.y - (0.5 - HEAD_HEIGHT) * box.height
    share = OTHER_WIDTH if box.width > box.height / 2 else HEAD_WIDTH if head else TRUNK_WIDTH
    return span(box.x, share * box.width, columns)


@kernel
def share_of(plane: Bytes, box: Record) -> float:
    """The mean of a map from 0 to 255 over the silhouette in `box`, from 0 to 1."""
    total, count = 0.0, 1e-6
    top, bottom = span(box.y, box.height, plane.shape[0])
    for y in range(top, bottom):
        left, right = _across(box, y, plane.shape[1])
        for x in range(left, right):
            total, count = total + plane[y, x], count + 255
    return total / count


@kernel
def taint(foreground: Bytes, tainted: Bytes, windows: Records) -> None:
    """Mark the background under those `windows` that have a detector's box, and hardly any foreground."""
    for window in windows:
        if window.detection and share_of(foreground, window) < BARE_SHARE:
            margin, window.presumed = 2 * TAINT_MARGIN * window.seen_height, True
            top, bottom = span(window.seen_y, window.seen_height + margin, len(tainted))
            left, right = span(window.seen_x, window.seen_width + margin, tainted.shape[1])
            tainted[top:bottom, left:right] = 255


@pixel_kernel
def heal(planes: Bytes, held: Bytes, model: Model, tainted: Bytes, foreground: Bytes) -> bool:
    """Take the picture for the background where that is tainted and not `held`. Returns whether any taint is left.

    A difference from a tainted background means nothing, so it is taken out of `foreground`.
    """
    left = False
    for y in range(len(tainted)):
        for x in upto(0, tainted.shape[1] if tainted[y].any() else 0):
            if tainted[y, x]:
                foreground[y, x], left = 0, left or held[y, x] > 0
                if not held[y, x]:
                    for plane in range(3):
                        model.colour[plane, y, x] = planes[plane, y, x]
                    tainted[y, x], model.seen_s[y, x], model.noise[y, x] = 0, 0.0, 0.0
    return left


@kernel
def _is_before_a_vehicle(window: Record, windows: Records) -> bool:
    """Or anything else that is wide and presumed. That holds the taint anyway, and is large enough to stand before."""
    for other in windows:
        is_wide = other.presumed and not other.upright
        if is_wide and shared_area(window, other, 1.0) > MOSTLY * window.width * window.height:
            return True
    return False


@kernel
def presume(foreground: Bytes, tainted: Bytes, windows: Records) -> None:
    """Draw the `presumed` windows' silhouettes on the tainted background. One that is clear of it is so no longer.

    Any other that lies there has nothing to show for itself, and would keep the background from healing.
    """
    for window in windows:
        share = share_of(tainted, window)
        if share > MOSTLY and not (window.presumed or window.detection or _is_before_a_vehicle(window, windows)):
            window.support = 0.0
        window.presumed = window.presumed and window.support > 0 and share > 0
        top, bottom = span(window.y, window.height, foreground.shape[0])
        for y in range(top, bottom if window.presumed else top):
            left, right = _across(window, y, foreground.shape[1])
            for x in range(left, right):
                foreground[y, x] |= tainted[y, x]


@kernel
def seize(foreground: Bytes, owners: Bytes, windows: Records, index: int) -> None:
    """Give a window that has no template yet the foreground in it, unless that is nearer another's spine."""
    window = windows[index]
    top, bottom = span(window.y, window.height, foreground.shape[0])
    left, right = span(window.x, window.width, foreground.shape[1])
    for y in range(top, bottom):
        for x in range(left, right):
            if foreground[y, x]:
                other = windows[owners[y, x] - 1] if owners[y, x] else window
                if abs(x + 0.5 - window.x) / window.width <= abs(x + 0.5 - other.x) / other.width:
                    owners[y, x] = index + 1
