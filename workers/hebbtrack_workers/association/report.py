"""Turns what the associator decides into what users get: tracks, events and pieces of paths."""

from typing import Any

import numpy as np

from hebbtrack_models.arrays import Records
from hebbtrack_workers.association.lifecycle import Life
from hebbtrack_workers.association.trail import Step, fractions
from hebbtrack_workers.messages import Moment
from hebbtrack_workers.results import (
    Box,
    EndReason,
    Event,
    EventType,
    PathPiece,
    Span,
    Summary,
    Track,
    TrackState,
    Velocity,
)

PIECE_S = 1.0
GUESS_S = 1.0  # a track that nothing is known to hide is left out of frames after this long, until it is seen or ends


class Report:
    def __init__(self, camera: str, rows: int, columns: int) -> None:
        self.camera = camera
        self.shape = (rows, columns)
        self._tracks: list[Track] = []
        self._events: list[Event] = []
        self._paths: list[PathPiece] = []

    def take(self) -> tuple[tuple[Track, ...], tuple[Event, ...], tuple[PathPiece, ...]]:
        """All that was reported since the last call."""
        taken = tuple(self._tracks), tuple(self._events), tuple(self._paths)
        self._tracks, self._events, self._paths = [], [], []
        return taken

    def tracks(self, moment: Moment, lives: list[Life], targets: Records) -> None:
        rows = [row for row, life in enumerate(lives) if life.confirmed]
        if not rows:
            return
        steps = [lives[row].trail.steps[-1] for row in rows]
        velocities = (targets["velocity"][rows] / self.shape[::-1]).tolist()
        for row, step, box, velocity in zip(rows, steps, self._boxes(steps), velocities, strict=True):
            life = lives[row]
            if life.missing_s < GUESS_S:
                self._tracks.append(Track(life.id, life.identity, life.state, box, Velocity(*velocity), step.weight))
            if moment.offset_s >= life.piece_due_s:
                self._send_path(moment, life)

    def start(self, moment: Moment, life: Life) -> None:
        self._add(moment, life, EventType.TRACK_STARTED, life.state, started_at=life.trail.steps[0].time)

    def change(self, moment: Moment, life: Life, change: EventType) -> None:
        self._add(moment, life, change, life.state)

    def end(self, moment: Moment, life: Life, reason: EndReason) -> None:
        last = life.trail.last_seen()
        life.trail.replace(last.offset_s + 1e-6, [])
        summary = Summary(life.first.time, last.time, last.time - life.first.time)
        self._add(moment, life, EventType.TRACK_ENDED, TrackState.ENDED, reason=reason, summary=summary)
        self._send_path(moment, life)

    def merge(self, moment: Moment, absorbed: Life, into: Life) -> None:
        self._add(moment, absorbed, EventType.TRACK_MERGED, TrackState.ENDED, into=into.id)
        self._send_path(moment, into)

    def swap(self, moment: Moment, one: Life, other: Life, since: float) -> None:
        for life, partner in ((one, other), (other, one)):
            span = Span(since, moment.time)
            self._add(moment, life, EventType.TRACK_REVISED, life.state, span=span, swapped_with=partner.id)
            self._send_path(moment, life)

    def _add(self, moment: Moment, life: Life, kind: EventType, state: TrackState, **details: Any) -> None:
        box = self._boxes(life.trail.steps[-1:])[0]
        self._events.append(Event(kind, moment.time, self.camera, life.id, life.identity, box, state=state, **details))

    def _send_path(self, moment: Moment, life: Life) -> None:
        life.piece_due_s = moment.offset_s + PIECE_S
        if piece := life.trail.piece(life.id, *self.shape):
            self._paths.append(piece)

    def _boxes(self, steps: list[Step]) -> list[Box]:
        boxes = np.array([(step.x, step.y, step.width, step.height) for step in steps])
        return [Box(*box) for box in fractions(boxes, *self.shape).tolist()]
