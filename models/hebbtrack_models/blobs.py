"""The shape of a blob of connected foreground, and which windows lie in it.

A blob is not a target: people who touch make one blob. But a blob that has the shape of one body tells the true size of
the one window in it, and shows up windows that each hold only a part of that body.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from hebbtrack_models.arrays import Bytes, Doubles, Record, Records, Singles, kernel, pixel_kernel, upto
from hebbtrack_models.labelling import Labels
from hebbtrack_models.outlines import LEAST_BOXY_COLUMN, LEAST_COLUMN, LEAST_ROW, extent
from hebbtrack_models.perspective import height_at
from hebbtrack_models.windows import NOBODY, span

RUN_GAP = 0.04  # heights: a hole in a run that is smaller than the gap between two legs
LEAST_FILL = 0.3  # of its box
SLIM_ASPECT = 0.6
THINNEST_TRUNK, STOUTEST_TRUNK = 0.1, 0.36  # heights: a neck halfway down, or such shoulders, mean two people
TAPER = 0.85  # head and shins are slimmer than the trunk, which a scrap or a post is not
HEADS_WITHIN, HEAD_WIDTH = 0.17, 0.06  # heights: and so do two runs of that width so near the top
BLURRED_PX, STOUT_ASPECT = 32, 0.8  # so small a person looks stout, and only a second head shows that there are two
MEMBER_ASPECT, MEMBER_FILL = 0.15, 0.5  # of a group's height
GIANT_THICKNESS = 0.4  # area over height, in expected heights: this is one big thing, whatever the perspective says
LEAST_SHARE, MAX_GROWTH = 0.6, 2.0  # of a window's area: a smaller blob is only a piece, a larger holds something else


class Blob(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    area: float
    girth: float
    """Its width at head and knee, in heights: about 0.15 for people, even in groups, and 0.7 for a car."""
    figure: bool
    """It has the figure of one whole person."""
    pair: bool
    """It has two heads, or more."""


@kernel
def describe(foreground: Bytes, owners: Bytes, labels: Labels, index: int, boxy_girth: float) -> Blob:
    """The shape of the unowned pixels of a component, less any shadow that stretches away to the side."""
    left, top, width, height = 2 * labels.bounds[index, :4]
    shown, across = _cut_out(foreground, owners, labels.image, index, left, top, width, height)
    first, last = extent(across, LEAST_COLUMN, width)
    blob = _describe_columns(shown, left, top, first, last)
    if blob.girth > boxy_girth or blob.area < LEAST_FILL * blob.width * blob.height:
        first, last = extent(_spans(shown), LEAST_BOXY_COLUMN, int(blob.height / 4))
        return _describe_columns(shown, left, top, first, last)
    return blob


@pixel_kernel
def _cut_out(
    foreground: Bytes,
    owners: Bytes,
    image: NDArray[np.uint16],
    index: int,
    left: int,
    top: int,
    width: int,
    height: int,
) -> tuple[Singles, Doubles]:
    """The unowned foreground of one component, and its column sums."""
    shown, across, one = np.empty((height, width), np.float32), np.zeros(width), np.uint64(1)
    for row in upto(0, height):
        for column in upto(0, width):
            y, x = np.uint64(top) + row, np.uint64(left) + column
            its = (image[y >> one, x >> one] == index) & (owners[y, x] == 0)
            shown[row, column] = np.float32(np.int32(foreground[y, x] * its)) * np.float32(1 / 255)
            across[column] += shown[row, column]
    return shown, across


@kernel
def _spans(shown: Singles) -> Doubles:
    """From the top to the bottom of each column. Unlike its sum, that is not thinned by road-coloured paint."""
    spans, tops = np.zeros(shown.shape[1]), np.full(shown.shape[1], len(shown))
    for row in range(len(shown)):
        for column in range(shown.shape[1]):
            if shown[row, column] > 0.5:
                tops[column] = min(tops[column], row)
                spans[column] = row + 1 - tops[column]
    return spans


@kernel
def _describe_columns(shown: Singles, origin_x: int, origin_y: int, first: int, last: int) -> Blob:
    down = np.zeros(len(shown))
    for row in range(len(shown)):
        for column in upto(first, last):
            down[row] += shown[row, column]
    top, bottom = extent(down, LEAST_ROW / 2, len(down))
    height = bottom - top
    head = knees = 0.0
    for row in range(top, top + height // 7 + 1):
        head = max(head, _runs(shown, row, first, last, RUN_GAP * height, 0.0)[0])
    for step in range(4):
        knees += _runs(shown, top + int((0.62 + 0.08 * step) * height), first, last, RUN_GAP * height, 0.0)[0] / 4
    x, y = origin_x + (first + last) / 2, origin_y + (top + bottom) / 2
    trunk = down[top + height // 5 : top + height * 3 // 5 + 1] / height
    figure = trunk.min() > THINNEST_TRUNK and trunk.mean() < STOUTEST_TRUNK and last - first < SLIM_ASPECT * height
    crown, shins = down[top : top + height // 9 + 1].mean(), down[bottom - height // 4 - 1 : bottom].mean()
    figure &= max(crown, shins) < TAPER * height * trunk.mean()
    pair = False
    for row in range(top + height // 20, top + int(HEADS_WITHIN * height)):
        pair |= _runs(shown, row, first, last, 0.0, HEAD_WIDTH * height)[1] > 1
    girth = np.sqrt(head * knees) / height
    return Blob(x, y, float(last - first), float(height), down.sum(), girth, figure and not pair, pair)


@kernel
def _runs(shown: Singles, row: int, left: int, right: int, gap: float, least: float) -> tuple[float, int]:
    """The longest run, forgiving holes of up to `gap`, and how many runs are longer than `least`."""
    longest, count, start, last = 0, 0, 0, -int(gap) - 2
    for i in range(left, right):
        if shown[row, np.uint64(i)] > 0.3:
            if i - last > gap + 1:
                start = i
            last = i
            longest = max(longest, i - start + 1)
            count += i - start == max(int(least), 2)
    return float(longest), count


@kernel
def is_one_person(blob: Blob, heights: Singles) -> bool:
    expected = height_at(heights, blob.x, blob.y)
    return bool(blob.figure and (blob.height < 1.2 * expected or blob.area / blob.height > GIANT_THICKNESS * expected))


def members(foreground: Bytes, group: Blob) -> list[Blob]:
    """The people in a group, if they stand side by side: its tallest well-filled columns, a person's width apart."""
    left, right = span(group.x, group.width, foreground.shape[1])
    top, bottom = span(group.y, group.height, foreground.shape[0])
    width = max(round(MEMBER_ASPECT * group.height), 1)
    if right - left < width:
        return []
    bands = sliding_window_view(foreground[top:bottom, left:right], width, axis=1).mean(axis=2) / 255
    masses, found = bands.sum(axis=0), []
    while masses.max() > MEMBER_FILL * group.height:
        x = int(masses.argmax())
        first, last = extent(bands[:, x].copy(), LEAST_ROW, len(bands))
        centre = left + x + width / 2, top + (first + last) / 2
        found.append(Blob(*centre, width, last - first, width * masses[x], 0.0, figure=True, pair=False))
        masses[max(x - 2 * width, 0) : x + 2 * width] = 0
    return found


@kernel
def _home(owners: Bytes, labels: Labels, window: Record, owner: int) -> int:
    """The component that holds most of a window's pixels."""
    votes = np.zeros(len(labels.bounds), np.int64)
    left, right = span(window.x / 2, window.width / 2, labels.image.shape[1])
    top, bottom = span(window.y / 2, window.height / 2, labels.image.shape[0])
    for y in upto(top, bottom):
        for x in upto(left, right):
            votes[labels.image[y, x]] += owners[y + y, x + x] == owner
    votes[0] = 0
    return int(np.argmax(votes))


@kernel
def relate(
    foreground: Bytes,
    owners: Bytes,
    nobody: Bytes,
    labels: Labels,
    windows: Records,
    heights: Singles,
    boxy_girth: float,
) -> None:
    """Note how each window stands to its blob. One that is alone in one body comes to own all of it.

    `labels` are of the whole foreground, and `nobody` is a map of zeros.
    """
    homes = np.zeros(len(windows), np.int64)
    for i, window in enumerate(windows):
        homes[i] = _home(owners, labels, window, i + 1)
    for i, home in enumerate(homes):
        if home == 0 or (homes[:i] == home).any():
            continue
        blob = describe(foreground, nobody, labels, int(home), boxy_girth)
        sharers = np.nonzero(homes == home)[0]
        person, boxy = is_one_person(blob, heights), blob.girth > boxy_girth
        main = windows[i]
        for sharer in sharers:
            if windows[sharer].width * windows[sharer].height > main.width * main.height:
                main = windows[sharer]
        for sharer in sharers:
            window = windows[sharer]
            window.alone, window.figure, window.pair = len(sharers) == 1, blob.figure, blob.pair
            window.girth = blob.girth if blob.area > 0.3 * window.width * window.height else 0.0
            is_part = window.height < 0.7 * blob.height if blob.figure else boxy and not main.upright
            is_part |= not blob.pair and blob.width < STOUT_ASPECT * blob.height < STOUT_ASPECT * BLURRED_PX
            window.part_of = main.slot if is_part and window.slot != main.slot else NOBODY
        fits = (
            person if main.upright else LEAST_SHARE < blob.width * blob.height / (main.width * main.height) < MAX_GROWTH
        )
        if main.alone and fits:
            claim(foreground, owners, blob.x, blob.y, blob.width, blob.height, i + 1)
            adopt(main, blob)


@kernel
def adopt(window: Record, blob: Blob) -> None:
    """Give `window` the blob's outline."""
    window.whole = True
    window.left, window.right = blob.x - blob.width / 2, blob.x + blob.width / 2
    window.top, window.bottom = blob.y - blob.height / 2, blob.y + blob.height / 2
    window.centroid_x, window.highest, window.lowest = blob.x, window.top, window.bottom


@pixel_kernel
def claim(foreground: Bytes, owners: Bytes, x: float, y: float, width: float, height: float, owner: int) -> None:
    """Give `owner` the unowned foreground in a box, and in the pixel around it."""
    left, right = span(x, width + 2, owners.shape[1])
    top, bottom = span(y, height + 2, owners.shape[0])
    for row in upto(top, bottom):
        for column in upto(left, right):
            owners[row, column] |= np.uint8(owner) * ((foreground[row, column] > 0) & (owners[row, column] == 0))
