"""Patches of people, cut at their true boxes, for testing a classifier apart from the tracker."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.footage import Footage
from benchmarks.rows import Rows, overlaps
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


class ClearView(NamedTuple):
    """A true box that is within the frame's sides and touches no other."""

    frame: int
    visit: int
    person: int
    box: NDArray[np.float64]
    rgb: NDArray[np.uint8]
    empty_rgb: NDArray[np.uint8]
    """The whole picture, and the scene with nobody in it."""


def clear_views(footage: Footage) -> Iterator[ClearView]:
    """In order of time."""
    samples = [_rgb(picture) for picture in islice(footage.pictures(), 0, None, BACKGROUND_STRIDE)]
    empty_rgb = np.median(samples, axis=0).astype(np.uint8)
    for picture in footage.pictures():
        rgb = _rgb(picture)
        for row in _in_the_clear(footage.truth[footage.truth["frame"] == picture.number], picture):
            visit = int(row["id"])
            yield ClearView(picture.number, visit, footage.persons.get(visit, visit), row["box"], rgb, empty_rgb)


def mask_of(patch: NDArray[np.uint8], ground: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.uint8(255) * np.asarray(cv2.absdiff(patch, ground).max(axis=2) > LEAST_CHANGE, np.uint8)


def cut_crops(footage: Footage) -> Iterator[Crop]:
    for view in clear_views(footage):
        patch = _window(view.rgb, view.box)
        yield Crop(patch, mask_of(patch, _window(view.empty_rgb, view.box)), view.person, view.visit)


def describe(crops: Sequence[Crop]) -> str:
    persons = len({crop.person for crop in crops})
    return f"{len(crops):,} crops of {persons} persons. Which person each visit is was model-labelled."


def _rgb(picture: Picture) -> NDArray[np.uint8]:
    """By FFmpeg's conversion, not OpenCV's, which rounds otherwise: so the crops are those that plain PyAV gives."""
    planes = np.concatenate([picture.y, picture.u, picture.v], axis=None).reshape(-1, picture.width)
    return np.asarray(av.VideoFrame.from_ndarray(planes, format="yuv420p").to_ndarray(format="rgb24"), np.uint8)


def _in_the_clear(rows: Rows, picture: Picture) -> Rows:
    lefts, widths = rows["box"][:, 0], rows["box"][:, 2]
    alone = np.count_nonzero(overlaps(rows["box"], rows["box"]), axis=1) == 1
    return rows.compress((lefts >= 0) & (lefts + widths <= picture.width) & alone)


def _window(rgb: NDArray[np.uint8], box: NDArray[np.float64]) -> NDArray[np.uint8]:
    """As tall as the box and centred on it, but of a fixed shape, so that a stride does not squeeze the body."""
    left, top, box_width, height = box.tolist()
    width = height * WINDOW_ASPECT
    placement = np.column_stack(
        [np.diag(np.divide((width, height), PATCH_SIZE_PX)), (left + (box_width - width) / 2, top)]
    )
    sampling = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    return np.asarray(cv2.warpAffine(rgb, placement, PATCH_SIZE_PX, None, sampling, cv2.BORDER_REPLICATE), np.uint8)
