"""Every box of one recording, both as it was first reported and as it was later revised."""

import itertools
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from hebbtrack_workers.results import PATH_POINT, EventType, Frame, TrackState

ROW = np.dtype([("frame", "i8"), ("id", "i8"), ("box", "f8", (4,)), ("occluded", "?")])
"""The box is `left, top, width, height` in source pixels."""


def numbering() -> defaultdict[str, int]:
    """Gives each id a number from 1 when it is first asked for. The ledgers of one run share one."""
    return defaultdict(itertools.count(1).__next__)


class Ledger:
    def __init__(self, numbers: defaultdict[str, int], *, live: bool, by_identity: bool) -> None:
        self._numbers = numbers
        self._live = live
        self._by_identity = by_identity
        self._names: dict[str, str] = {}
        """For each track that was not merged away, the id that its rows carry."""
        self._reported = bytearray()
        self._paths: defaultdict[str, bytearray] = defaultdict(bytearray)
        """As bytes, which grow in place, and are copied many times faster than records."""
        self._sizes: dict[int, tuple[int, int]] = {}
        """By the frame from which each holds."""

    @property
    def track_count(self) -> int:
        return len(self._names)

    def add(self, frame: Frame) -> None:
        size = (frame.width, frame.height)
        if size != next(reversed(self._sizes.values()), None):
            self._sizes[frame.number] = size
        for event in frame.events:
            if event.track is None or event.identity is None:
                continue
            self._names[event.track] = event.identity if self._by_identity else event.track
            if event.type is EventType.TRACK_MERGED:
                del self._names[event.track]
        if self._live:
            self._add_tracks(frame)
        elif frame.paths:
            self._add_paths(frame)

    def rows(self) -> NDArray[np.void]:
        """Of dtype `ROW`, by frame and then id."""
        revised = [self._revised(track, name) for track, name in self._names.items() if track in self._paths]
        rows = np.frombuffer(self._reported + b"".join(one.tobytes() for one in revised), ROW)
        sizes = np.array(list(self._sizes.values())).reshape(-1, 2)
        rows["box"] *= np.tile(sizes, 2)[np.searchsorted(list(self._sizes), rows["frame"], side="right") - 1]
        return rows[np.lexsort((rows["id"], rows["frame"]))]

    def labels(self, of_tracks: Mapping[str, str | None]) -> dict[int, str]:
        """By the id that the rows carry. An identity has that of its last visit with one."""
        return {self._numbers[name]: label for track, name in self._names.items() if (label := of_tracks.get(track))}

    def _add_tracks(self, frame: Frame) -> None:
        rows = [
            (frame.number, self._numbers[self._names[track.id]], track.box, track.state is TrackState.OCCLUDED)
            for track in frame.tracks
            if track.id in self._names
        ]
        self._reported += np.array(rows, ROW).tobytes()

    def _add_paths(self, frame: Frame) -> None:
        for piece in frame.paths:
            path = self._paths[piece.track]
            kept = bisect_left(np.frombuffer(path, PATH_POINT)["time"], piece.start)
            path[kept * PATH_POINT.itemsize :] = piece.points.tobytes()

    def _revised(self, track: str, name: str) -> NDArray[np.void]:
        points = np.frombuffer(self._paths[track], PATH_POINT)
        rows = np.empty(len(points), ROW)
        rows["frame"], rows["box"], rows["occluded"] = points["frame"], points["box"], points["occluded"]
        rows["id"] = self._numbers[name]
        return rows
