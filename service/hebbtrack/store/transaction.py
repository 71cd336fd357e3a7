"""Every way in which the store is changed."""

import time
from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import assert_never

import sqlalchemy as sa

from hebbtrack.schemas.events import event_json
from hebbtrack.schemas.times import to_ms
from hebbtrack.store import erasure, labels, log, mentions, paths, projection, standing, tables
from hebbtrack.store.filters import duration_of
from hebbtrack.store.prepared import Prepared, given
from hebbtrack_workers.hosting.messages import Delivery, Thumbnail
from hebbtrack_workers.results import EndReason, Event, EventType, PathPiece, Summary, TrackState

Logged = tuple[Event, log.Entry]

_BEGIN = Prepared(sa.update(tables.log).values(given("written_ms")).returning(tables.log.c.last_seq))
_ADD_EVENT = Prepared(sa.insert(tables.events))
_SET_LAST_SEQ = Prepared(sa.update(tables.log).values(given("last_seq")))
_STORED_N = Prepared(sa.select(tables.deliveries.c.last_n).where(tables.deliveries.c.epoch == sa.bindparam("epoch")))
_SET_STORED_N = Prepared(sa.insert(tables.deliveries).prefix_with("OR REPLACE"))


class Transaction:
    """`erased_before` is the `erased` of earlier transactions."""

    def __init__(self, connection: sa.Connection, erased_before: Mapping[str, str] | None = None) -> None:
        self.connection = connection
        self.logged: list[Logged] = []
        self.erased: dict[str, str] = {}
        """The ids of the tracks and identities that were erased here, and the identity that each belonged to."""
        self._erased = ChainMap(self.erased, erased_before or {})  # type: ignore[arg-type]  # only read
        self._unwritten: list[Logged] = []
        self._pieces: list[PathPiece] = []
        self._ended: set[str] = set()
        # Writing first takes the lock at once, and proves that the disk takes writes even if nothing else is written.
        [(self._seq,)] = _BEGIN(connection, written_ms=to_ms(time.time()))

    def deliver(self, delivery: Delivery) -> frozenset[str]:
        """Store those of a host's records that are not stored yet.

        Returns the further identities that they showed to be of someone erased, which the host must forget too.
        """
        erased: frozenset[str] = frozenset()
        stored_n = _STORED_N.value(self.connection, epoch=delivery.epoch) or 0
        for record in delivery.records[max(stored_n + 1 - delivery.first_n, 0) :]:
            match record:
                case PathPiece():
                    self._pieces.append(record)
                case Event(type=EventType.CAMERA_OFFLINE, reason=EndReason.INTERRUPTED):  # its pipeline failed
                    self._end_tracks(tables.tracks.c.epoch == delivery.epoch, tables.tracks.c.camera == record.camera)
                    self.append(record)
                case Event():
                    erased |= self._admit(record, delivery.epoch)
                case Thumbnail():
                    projection.apply_thumbnail(self.connection, record)
                case _:
                    assert_never(record)
        _SET_STORED_N(self.connection, epoch=delivery.epoch, last_n=max(stored_n, delivery.last_n))
        return erased

    def append(self, event: Event, epoch: int | None = None) -> None:
        if event.type is EventType.EVENT_RETRACTED and event.target is None:
            self._write_events()
            event = replace(event, target=standing.target_of(self.connection, event))
        if event.state is TrackState.ENDED and event.track:
            self._ended.add(event.track)
        self._seq += 1
        self._unwritten.append((event, log.Entry(self._seq, event.type, event.camera, event_json(event, self._seq))))
        projection.apply_event(self.connection, event, epoch)

    def interrupt(self, epoch: int | None = None, then: Iterable[Event] = ()) -> None:
        """End the tracks that a dead host left open, and log `then`. With no `epoch`, those of every host."""
        if epoch is None:
            self.connection.execute(sa.delete(tables.deliveries))
            self._end_tracks()
        else:
            self.connection.execute(sa.delete(tables.deliveries).where(tables.deliveries.c.epoch == epoch))
            self._end_tracks(tables.tracks.c.epoch == epoch)
        for event in then:
            self.append(event)

    def erase(self, identity_id: str) -> frozenset[str]:
        """Erase a person, given by id or alias. Returns all their ids as an identity: none, if there is no such one."""
        person = erasure.find(self.connection, identity_id)
        if person is None:
            return frozenset()
        self._end_tracks(tables.tracks.c.identity == person.id)  # which takes them out of the live frames
        self.finish()
        changed = erasure.erase(self.connection, person)
        self.logged = [(event, changed.get(entry.seq, entry)) for event, entry in self.logged]
        self.erased.update(dict.fromkeys(person.ids, person.id))
        for camera in sorted(person.cameras):  # so that it reaches every subscriber who may have seen them
            self.append(Event(EventType.IDENTITY_DELETED, time.time(), camera, identity=person.id))
        return person.identity_ids

    def finish(self) -> None:
        """Write the events and the pieces of paths that have gathered."""
        self._write_events()
        if self._pieces or self._ended:
            projection.apply_paths(self.connection, self._pieces, self._ended)
            self._pieces, self._ended = [], set()

    def _write_events(self) -> None:
        if self._unwritten:
            _ADD_EVENT.each(self.connection, (entry._asdict() for _, entry in self._unwritten))
            mentions.add(self.connection, {entry.seq: mentions.ids_of(event) for event, entry in self._unwritten})
            _SET_LAST_SEQ(self.connection, last_seq=self._seq)
            self.logged += self._unwritten
            self._unwritten = []

    def _admit(self, event: Event, epoch: int) -> frozenset[str]:
        """A host may have sent `event` before it heard of an erasure. Paths and pictures need no such care."""
        if not any(self._erased.maps):  # as good as always, and the looking takes as long as the storing
            self.append(event, epoch)
            return frozenset()
        named = {field: name for field in mentions.ID_FIELDS if (name := getattr(event, field)) in self._erased}
        if "track" in named:
            return frozenset()
        if event.track is not None and (name := named.get("identity") or named.get("into")):
            # One more of that person's tracks has come to light.
            identity = self.erased[event.track] = self._erased[name]
            matched = replace(event, type=EventType.IDENTITY_MATCHED, identity=identity)
            projection.apply_event(self.connection, matched, epoch)
            return self.erase(identity)
        self.append(replace(event, **dict.fromkeys(named)), epoch)  # type: ignore[arg-type]  # each may be None
        return frozenset()

    def _end_tracks(self, *conditions: sa.ColumnElement[bool]) -> None:
        self.finish()
        columns = *tables.tracks.c["number", "id", "camera", "identity", "started_ms"], duration_of(tables.tracks)
        label = labels.name_of_track.label("label")
        for track in self.connection.execute(sa.select(*columns, label).where(tables.is_open, *conditions)).all():
            if told := standing.of_track(self.connection, track.id):
                for event in standing.closing(told, track.identity, paths.last_ms(self.connection, track.number) or 0):
                    self.append(replace(event, label=track.label))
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
                label=track.label,
            )
            self.append(ended)
