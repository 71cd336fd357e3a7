"""Turns what the associator decides into what users get: tracks, events and pieces of paths."""

import math
from typing import Any

import numpy as np

from hebbtrack_models.arrays import Doubles
from hebbtrack_models.calibration import Calibration
from hebbtrack_workers.association.lifecycle import Life
from hebbtrack_workers.association.roster import Roster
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


class Report:
    def __init__(self, camera: str, shape: tuple[int, int], calibration: Calibration | None) -> None:
        self._camera = camera
        self._rows, self._columns = shape
        self._calibration = calibration
        self._events: list[Event] = []
        self._paths: list[PathPiece] = []

    def frame(self, picture: Picture, roster: Roster) -> Frame:
        """The tracks now, with all that was reported since the last frame."""
        tracks = []
        velocities = roster.targets["velocity"].tolist()
        for life, (across, down) in zip(roster.lives, velocities, strict=True):
            if life.confirmed and life.body.missing_s < GUESS_S:
                foot_down = down + life.trail.growth() / 2
                tracks.append(self._track(life, Velocity(across / self._columns, foot_down / self._rows)))
            if life.confirmed and picture.offset_s >= life.piece_due_s:
                self._send_path(picture.offset_s, life)
        news = tuple(self._events), tuple(self._paths)
        self._events, self._paths = [], []
        size = picture.width, picture.height
        return Frame(self._camera, picture.time, picture.number, picture.pts, *size, tuple(tracks), *news)

    def start(self, moment: Moment, life: Life) -> None:
        self._add(moment, life, EventType.TRACK_STARTED, life.state, started_at=life.trail.first.time)

    def change(self, moment: Moment, life: Life, change: EventType) -> None:
        self._add(moment, life, change, life.state)

    def identify(self, moment: Moment, life: Life, previous: str, score: float) -> None:
        self._add(moment, life, EventType.IDENTITY_MATCHED, life.state, previous=previous, score=score)

    def end(self, moment: Moment, life: Life, reason: EndReason) -> None:
        life.trail.trim_end()
        first, last = life.trail.first.time, life.trail.steps[-1].time
        summary = Summary(first, last, last - first)
        self._add(moment, life, EventType.TRACK_ENDED, TrackState.ENDED, reason=reason, summary=summary)
        self._send_path(moment.offset_s, life)

    def merge(self, moment: Moment, absorbed: Life, into: Life) -> None:
        self._add(moment, absorbed, EventType.TRACK_MERGED, TrackState.ENDED, box_of=into, into=into.id)
        self._send_path(moment.offset_s, into)

    def swap(self, moment: Moment, one: Life, other: Life, since: float) -> None:
        span = Span(since, moment.time)
        for life, partner in ((one, other), (other, one)):
            self._add(moment, life, EventType.TRACK_REVISED, life.state, span=span, swapped_with=partner.id)
            self._send_path(moment.offset_s, life)

    def scene_changed(self, moment: Moment, moved: bool) -> None:
        self._events.append(Event(EventType.SCENE_CHANGED, moment.time, self._camera, moved=moved))

    def _add(
        self, moment: Moment, life: Life, kind: EventType, state: TrackState, box_of: Life | None = None, **details: Any
    ) -> None:
        box = self._last_box(box_of or life)
        self._events.append(Event(kind, moment.time, self._camera, life.id, life.identity, box, state=state, **details))

    def _track(self, life: Life, velocity: Velocity) -> Track:
        step, world = life.trail.steps[-1], None
        if self._calibration is not None:
            foot = self._feet(np.array([[step.x, step.y, step.width, step.height]]))
            here, soon = self._calibration.to_ground(foot + np.outer((0, SPEED_STEP_S), velocity)).tolist()
            speed = math.dist(here, soon) / SPEED_STEP_S
            world = None if math.isnan(speed) else World(here[0], here[1], speed)
        return Track(life.id, life.identity, life.state, self._last_box(life), velocity, step.weight, world)

    def _send_path(self, now_s: float, life: Life) -> None:
        life.piece_due_s = now_s + PIECE_S
        if change := life.trail.take_change():
            points = np.zeros(len(change.steps), PATH_POINT)
            points[:] = [
                (step.time, step.number, self._box(*box), not step.weight, math.nan)
                for step, box in zip(change.steps, change.boxes.tolist(), strict=True)
            ]
            if self._calibration is not None:
                points["world"] = self._calibration.to_ground(self._feet(change.boxes))
            self._paths.append(PathPiece(life.id, change.start, points))

    def _last_box(self, life: Life) -> Box:
        step = life.trail.steps[-1]
        return self._box(step.x, step.y, step.width, step.height)

    def _box(self, x: float, y: float, width: float, height: float) -> Box:
        """From working pixels to fractions of the frame, and cut to it."""
        left, top = _fraction(x - width / 2, self._columns), _fraction(y - height / 2, self._rows)
        right, bottom = _fraction(x + width / 2, self._columns), _fraction(y + height / 2, self._rows)
        return Box(left, top, right - left, bottom - top)

    def _feet(self, boxes: Doubles) -> Doubles:
        """In fractions of the frame. They may lie outside it."""
        return np.stack([boxes[:, 0] / self._columns, (boxes[:, 1] + boxes[:, 3] / 2) / self._rows], axis=1)


def _fraction(pixels: float, size: int) -> float:
    return 0.0 if pixels < 0 else 1.0 if pixels > size else pixels / size
