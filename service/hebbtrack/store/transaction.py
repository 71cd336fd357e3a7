"""Every way in which the store is changed."""

import time
from typing import assert_never

import sqlalchemy as sa

from hebbtrack.schemas.events import event_json
from hebbtrack.schemas.times import to_ms
from hebbtrack.store import log, projection, tables
from hebbtrack_workers.hosting.messages import Delivery, Thumbnail
from hebbtrack_workers.results import EndReason, Event, EventType, PathPiece, Summary, TrackState

Logged = tuple[Event, log.Entry]


class Transaction:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.logged: list[Logged] = []
        # Writing first takes the lock at once, and proves that the disk takes writes even if nothing else is written.
        connection.execute(sa.update(tables.log).values(written_ms=to_ms(time.time())))
        self._seq = log.last_seq(connection)

    def deliver(self, delivery: Delivery) -> None:
        """Store those of a host's records that are not stored yet."""
        deliveries = tables.deliveries
        stored_n = self.connection.scalar(sa.select(deliveries.c.last_n).where(deliveries.c.epoch == delivery.epoch))
        stored_n = stored_n or 0
        for record in delivery.records[max(stored_n + 1 - delivery.first_n, 0) :]:
            match record:
                case Event(type=EventType.CAMERA_OFFLINE, reason=EndReason.INTERRUPTED):  # its pipeline failed
                    self._end_tracks(tables.tracks.c.epoch == delivery.epoch, tables.tracks.c.camera == record.camera)
                    self.append(record)
                case Event():
                    self.append(record, delivery.epoch)
                case PathPiece():
                    projection.apply_path(self.connection, record)
                case Thumbnail():
                    projection.apply_thumbnail(self.connection, record)
                case _:
                    assert_never(record)
        mark = {"epoch": delivery.epoch, "last_n": max(stored_n, delivery.last_n)}
        self.connection.execute(sa.insert(deliveries).prefix_with("OR REPLACE"), mark)

    def append(self, event: Event, epoch: int | None = None) -> None:
        self._seq += 1
        self.logged.append((event, log.Entry(self._seq, event.type, event.camera, event_json(event, self._seq))))
        projection.apply_event(self.connection, event, epoch)

    def interrupt(self, epoch: int | None = None) -> None:
        """End the tracks that a dead host left open; with no `epoch`, those of every host."""
        if epoch is None:
            self.connection.execute(sa.delete(tables.deliveries))
            self._end_tracks()
        else:
            self.connection.execute(sa.delete(tables.deliveries).where(tables.deliveries.c.epoch == epoch))
            self._end_tracks(tables.tracks.c.epoch == epoch)

    def finish(self) -> None:
        if self.logged:
            self.connection.execute(sa.insert(tables.events), [entry._asdict() for _, entry in self.logged])
            self.connection.execute(sa.update(tables.log).values(last_seq=self._seq))

    def _end_tracks(self, *conditions: sa.ColumnElement[bool]) -> None:
        for track in self.connection.execute(sa.select(tables.tracks).where(tables.is_open, *conditions)).all():
            ended_at = (track.started_ms + track.duration_ms) / 1000
            ended = Event(
                EventType.TRACK_ENDED,
                time.time(),
                track.camera,
                track=track.id,
                identity=track.identity,
                state=TrackState.ENDED,
                reason=EndReason.INTERRUPTED,
                summary=Summary(track.started_ms / 1000, ended_at, track.duration_ms / 1000),
            )
            self.append(ended)
