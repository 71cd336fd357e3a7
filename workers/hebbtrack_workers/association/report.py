"""Turns what the associator decides into what users get: tracks, events and pieces of paths."""

import math
from typing import Any, TypeAlias

import numpy as np

from hebbtrack_models.arrays import Doubles, Record, Records, kernel
from hebbtrack_models.calibration import Calibration
from hebbtrack_workers.association import trail
from hebbtrack_workers.association.lifecycle import is_confirmed
from hebbtrack_workers.association.roster import Roster, Table
from hebbtrack_workers.messages import Moment
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.results import (
    PATH_POINT,
    Box,
    EndReason,
    Event,
    EventType,
    Frame,
    PathPiece,
    Span,
    Summary,
    Track,
    TrackState,
    Velocity,
    World,
)

PIECE_S = 1.0  # with a second of lag, a crash then costs no more than the last 2 s of a path
GUESS_S = 1.5  # after this long unseen, a predicted box is more often wrong than right, and frames leave it out
SPEED_STEP_S = 0.1

Shape: TypeAlias = tuple[int, int]
"""The rows and columns of the working planes."""
_Two: TypeAlias = tuple[float, float]
_Four: TypeAlias = tuple[float, float, float, float]
_Shown: TypeAlias = tuple[int, int, _Four, _Two, float, _Two]
"""A row, and its state, box, velocity, confidence and foot."""
_STATES = TrackState.MOVING, TrackState.STOPPED, TrackState.OCCLUDED


class Report:
    """Tracks are given by their rows in the `roster`."""

    def __init__(self, camera: str, roster: Roster, shape: Shape, calibration: Calibration | None) -> None:
        self._camera = camera
        self._roster = roster
        self._shape = shape
        self._calibration = calibration
        self._events: list[Event] = []
        self._paths: list[PathPiece] = []

    def frame(self, picture: Picture) -> Frame:
        """The tracks now, with all that was reported since the last frame."""
        names, (shown, due) = self._roster.names, _show(self._roster.table, picture.offset_s, self._shape)
        tracks, feet = [], []
        for row, state, box, velocity, weight, foot in shown:
            if (name := names[row]).id:
                moving = _STATES[state], Box(*box), Velocity(*velocity)
                tracks.append(Track(name.id, name.identity, *moving, weight, None, (), name.ballot.label))
                feet.append(foot)
        if self._calibration is not None and tracks:
            tracks = _placed(tracks, np.array(feet), self._calibration)
        for row in due:
            if names[row].id:
                self._send_path(picture.offset_s, row)
        news = tuple(self._events), tuple(self._paths)
        self._events, self._paths = [], []
        size = picture.width, picture.height
        return Frame(self._camera, picture.time, picture.number, picture.pts, *size, tuple(tracks), *news)

    def start(self, moment: Moment, row: int) -> None:
        self._add(moment, row, EventType.TRACK_STARTED, started_at=self._roster.steps(row)["time"].item(0))

    def change(self, moment: Moment, row: int, change: EventType) -> None:
        if self._roster.names[row].id:
            self._add(moment, row, change)

    def identify(self, moment: Moment, row: int, previous: str, score: float) -> None:
        self._add(moment, row, EventType.IDENTITY_MATCHED, previous=previous, score=score)

    def end(self, moment: Moment, row: int, reason: EndReason) -> None:
        first, last = self._roster.steps(row)["time"][[0, -1]].tolist()
        summary = Summary(first, last, last - first)
        self._add(moment, row, EventType.TRACK_ENDED, state=TrackState.ENDED, reason=reason, summary=summary)
        self._send_path(moment.offset_s, row)

    def merge(self, moment: Moment, absorbed: int, into: int) -> None:
        heir, box = self._roster.names[into].id, self._last_box(into)
        self._add(moment, absorbed, EventType.TRACK_MERGED, state=TrackState.ENDED, box=box, into=heir)
        self._send_path(moment.offset_s, into)

    def swap(self, moment: Moment, one: int, other: int, since: float) -> None:
        span = Span(since, moment.time)
        for row, partner in ((one, other), (other, one)):
            if self._roster.names[row].id:
                swapped_with = self._roster.names[partner].id or None
                self._add(moment, row, EventType.TRACK_REVISED, span=span, swapped_with=swapped_with)
                self._send_path(moment.offset_s, row)

    def scene_changed(self, moment: Moment, moved: bool) -> None:
        self._events.append(Event(EventType.SCENE_CHANGED, moment.time, self._camera, moved=moved))

    def _add(self, moment: Moment, row: int, kind: EventType, **details: Any) -> None:
        name, state = self._roster.names[row], _STATES[_state(self._roster.table.lives[row])]
        fields: dict[str, Any] = {"box": self._last_box(row), "state": state, "label": name.ballot.label} | details
        self._events.append(Event(kind, moment.time, self._camera, name.id, name.identity, **fields))

    def _last_box(self, row: int) -> Box:
        return Box(*_box(_extent(self._roster.steps(row)[-1]), self._shape))

    def _send_path(self, now_s: float, row: int) -> None:
        changed, start, points, feet = _take_piece(self._roster.table, row, now_s, self._shape)
        if changed:
            if self._calibration is not None:
                points["world"] = self._calibration.to_ground(feet)
            self._paths.append(PathPiece(self._roster.names[row].id, start, points))


def _placed(tracks: list[Track], feet: Doubles, calibration: Calibration) -> list[Track]:
    ahead = feet + SPEED_STEP_S * np.array([track.velocity for track in tracks])
    here, soon = calibration.to_ground(np.concatenate([feet, ahead])).reshape(2, -1, 2)
    speeds = np.hypot(*(soon - here).T) / SPEED_STEP_S
    return [
        track if math.isnan(speed) else track._replace(world=World(x, y, speed))
        for track, (x, y), speed in zip(tracks, here.tolist(), speeds.tolist(), strict=True)
    ]


@kernel
def _show(table: Table, now_s: float, shape: Shape) -> tuple[list[_Shown], list[int]]:
    """The tracks that a frame shows, and the rows that are due to send a piece of their path."""
    shown, due = [], []
    for row, life in enumerate(table.lives):
        steps = trail.steps_of(table.trails[row], table.shelves)
        if is_confirmed(life) and table.bodies[row].missing_s < GUESS_S:
            across, down = table.targets[row].velocity[0], table.targets[row].velocity[1] + trail.growth(steps) / 2
            velocity, extent = (across / shape[1], down / shape[0]), _extent(steps[-1])
            shown.append((row, _state(life), _box(extent, shape), velocity, steps[-1].weight, _foot(extent, shape)))
        if is_confirmed(life) and now_s >= life.piece_due_s:
            due.append(row)
    return shown, due


@kernel
def _take_piece(table: Table, row: int, now_s: float, shape: Shape) -> tuple[bool, float, Records, Doubles]:
    """Whether the path has changed, from when on, its points with no place in the world, and their feet."""
    table.lives[row].piece_due_s = now_s + PIECE_S
    changed = table.trails[row].changed_s < math.inf
    start, steps, boxes = trail.take_change(table.trails[row], table.shelves)
    points, feet = np.zeros(len(steps), PATH_POINT), np.empty((len(steps), 2))
    for i, step in enumerate(steps):
        point, extent = points[i], (boxes[i, 0], boxes[i, 1], boxes[i, 2], boxes[i, 3])
        point.time, point.frame, point.occluded = step.time, step.number, step.weight == 0
        point.box[0], point.box[1], point.box[2], point.box[3] = _box(extent, shape)
        point.world[:] = math.nan
        feet[i, 0], feet[i, 1] = _foot(extent, shape)
    return changed, start, points, feet


@kernel
def _state(life: Record) -> int:
    """An index into `_STATES`."""
    return 2 if life.occluded else 1 if life.stopped else 0


@kernel
def _extent(step: Record) -> _Four:
    return step.x, step.y, step.width, step.height


@kernel
def _box(extent: _Four, shape: Shape) -> _Four:
    """From working pixels to fractions of the frame, and cut to it."""
    (x, y, width, height), (rows, columns) = extent, shape
    left, top = _fraction(x - width / 2, columns), _fraction(y - height / 2, rows)
    return left, top, _fraction(x + width / 2, columns) - left, _fraction(y + height / 2, rows) - top


@kernel
def _foot(extent: _Four, shape: Shape) -> _Two:
    """In fractions of the frame. It may lie outside it."""
    return extent[0] / shape[1], (extent[1] + extent[3] / 2) / shape[0]


@kernel
def _fraction(pixels: float, size: int) -> float:
    return 0.0 if pixels < 0 else 1.0 if pixels >= size else min(pixels / size, 1.0)
