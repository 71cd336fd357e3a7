"""The pictures that a host makes for people: snapshots on request, and one small picture of each track."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from hebbtrack_workers.colour import to_bgr
from hebbtrack_workers.hosting.messages import Thumbnail
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.results import Box, Event, Frame, Track, TrackState

JPEG_QUALITY = 80
# The longer side of a thumbnail: enough to recognise clothes, in about 4 kB.
THUMBNAIL_PX = 192
# Some of the surroundings, on each side, so that a tight box cuts off no head or foot.
MARGIN = 0.12
# A new view must be this much better, and this much later, to be worth encoding and storing again.
BETTER_BY = 1.2
RETAKE_AFTER_S = 1.0
# A box this close to the frame's edge probably shows part of its target.
EDGE = 0.005
CUT_OFF_WORTH = 0.3


def snapshot_jpeg(view: Picture | NDArray[np.uint8], max_width_px: int | None) -> bytes:
    """`view` is a picture, or one grey plane."""
    if isinstance(view, Picture):
        return _jpeg(to_bgr(view, max_width=max_width_px))
    rows, columns = view.shape
    width = min(max_width_px or columns, columns)
    size = width, max(round(rows * width / columns), 1)
    return _jpeg(np.asarray(cv2.resize(view, size, interpolation=cv2.INTER_AREA), np.uint8))


class _View(NamedTuple):
    worth: float
    """A view is good when the target is large, well seen and clear."""
    offset_s: float


class Photographer:
    """Takes a track's picture as soon as it starts, and again whenever it offers a clearly better view."""

    def __init__(self) -> None:
        self._best: dict[str, _View] = {}
        self._identities: dict[str, str | None] = {}

    def thumbnails(self, picture: Picture, frame: Frame) -> list[Thumbnail]:
        taken = []
        for track in frame.tracks:
            best = self._best.get(track.id)
            if track.state is TrackState.OCCLUDED or (best and picture.offset_s - best.offset_s < RETAKE_AFTER_S):
                continue
            to_beat = best.worth * BETTER_BY if best else -math.inf
            # Most views fail by the first part of their worth, which needs no look at the other tracks.
            if (worth := track.box.height * track.confidence) <= to_beat:
                continue
            if (worth := worth * _clearness(track, frame)) <= to_beat:
                continue
            if _area(crop := _intersection(_with_margin(track.box), Box(0, 0, 1, 1))) > 0:
                self._best[track.id] = _View(worth, picture.offset_s)
                taken.append(Thumbnail(track.id, _thumbnail_jpeg(picture, crop)))
        return taken

    def follow(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.track is not None:
                self._identities[event.track] = event.identity
                if event.state is TrackState.ENDED:
                    self._forget(event.track)

    def erase(self, identities: Collection[str]) -> None:
        """The tracks of erased people end with no event."""
        for track in [track for track, identity in self._identities.items() if identity in identities]:
            self._forget(track)

    def _forget(self, track: str) -> None:
        del self._identities[track]
        self._best.pop(track, None)


def _clearness(track: Track, frame: Frame) -> float:
    """Up to 1, for a target that is whole and alone in its box."""
    box = track.box
    left, right = box.x, box.x + box.width
    beside = [other for other in frame.tracks if other.box.x < right and left < other.box.x + other.box.width]
    shared = max((_area(_intersection(box, other.box)) for other in beside if other is not track), default=0)
    alone = 1 - shared / _area(box) if shared else 1
    whole = min(left, box.y, 1 - right, 1 - box.y - box.height) > EDGE
    return alone**2 * (1 if whole else CUT_OFF_WORTH)


def _with_margin(box: Box) -> Box:
    grown = 1 + 2 * MARGIN
    return Box(box.x - MARGIN * box.width, box.y - MARGIN * box.height, box.width * grown, box.height * grown)


def _intersection(a: Box, b: Box) -> Box:
    x, y = max(a.x, b.x), max(a.y, b.y)
    right, bottom = min(a.x + a.width, b.x + b.width), min(a.y + a.height, b.y + b.height)
    return Box(x, y, max(right - x, 0), max(bottom - y, 0))


def _area(box: Box) -> float:
    return box.width * box.height


def _thumbnail_jpeg(picture: Picture, crop: Box) -> bytes:
    aspect = (crop.width * picture.width) / (crop.height * picture.height)
    return _jpeg(to_bgr(picture, max_width=max(2, round(THUMBNAIL_PX * min(aspect, 1))), crop=crop))


def _jpeg(bgr: NDArray[np.uint8]) -> bytes:
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
