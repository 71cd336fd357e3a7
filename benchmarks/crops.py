"""Patches of people, cut at their true boxes, for testing a classifier apart from the tracker."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.footage import Footage
from benchmarks.rows import Rows, overlaps
from hebbtrack_workers.colour import to_bgr
from hebbtrack_workers.picture import Picture

PATCH_SIZE_PX = (32, 64)
WINDOW_ASPECT = 0.8 / 1.85  # Zeng and Chen's window, in metres
LEAST_CHANGE = 22  # levels in any one colour; above the noise of compression
BACKGROUND_STRIDE = 16


class Crop(NamedTuple):
    patch: NDArray[np.uint8]
    mask: NDArray[np.uint8]
    person: int
    visit: int


def cut_crops(footage: Footage) -> Iterator[Crop]:
    """In order of time, one for each true box that is wholly in the frame and touches no other."""
    samples = [_rgb(picture) for picture in islice(footage.pictures(), 0, None, BACKGROUND_STRIDE)]
    background = np.median(samples, axis=0).astype(np.uint8)
    for picture in footage.pictures():
        rgb = _rgb(picture)
        for row in _in_the_clear(footage.truth[footage.truth["frame"] == picture.number], picture):
            patch, visit = _window(rgb, row["box"]), int(row["id"])
            changed = cv2.absdiff(patch, _window(background, row["box"])).max(axis=2) > LEAST_CHANGE
            yield Crop(patch, np.uint8(255) * changed, footage.persons.get(visit, visit), visit)


def _rgb(picture: Picture) -> NDArray[np.uint8]:
    return np.asarray(cv2.cvtColor(to_bgr(picture), cv2.COLOR_BGR2RGB), np.uint8)


def _in_the_clear(rows: Rows, picture: Picture) -> Rows:
    corners, sizes = rows["box"][:, :2], rows["box"][:, 2:]
    inside = ((corners >= 0) & (corners + sizes <= (picture.width, picture.height))).all(axis=1)
    alone = np.count_nonzero(overlaps(rows["box"], rows["box"]), axis=1) == 1
    return rows.compress(inside & alone)


def _window(rgb: NDArray[np.uint8], box: NDArray[np.float64]) -> NDArray[np.uint8]:
    """As tall as the box and centred on it, but of a fixed shape, so that a stride does not squeeze the body."""
    left, top, width, height = box.tolist()
    centre = (left + (width - 1) / 2, top + (height - 1) / 2)
    window = cv2.getRectSubPix(rgb, (round(height * WINDOW_ASPECT), round(height)), centre)
    return np.asarray(cv2.resize(window, PATCH_SIZE_PX), np.uint8)
