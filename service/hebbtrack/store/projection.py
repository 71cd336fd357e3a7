"""What each record does to the tables of tracks. A record of a track that is not there does nothing."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from hebbtrack.schemas.times import to_ms
from hebbtrack.store import labels, paths, removal, runs
from hebbtrack.store.counting import corrections
from hebbtrack.store.prepared import Prepared, given, listed
from hebbtrack.store.tables import (
    COUNTED_VISITS,
    aliases,
    identity_aliases,
    is_open,
    path_pieces,
    thumbnails,
    tracks,
    uncounted,
)
from hebbtrack_workers.hosting.messages import Thumbnail
from hebbtrack_workers.results import EndReason, Event, EventType, PathPiece, TrackState

_NAMED = tracks.c.id == sa.bindparam("track")
_LASTING = sa.func.max(tracks.c.duration_ms, sa.bindparam("until_ms") - tracks.c.started_ms)
_HAS_IDENTITY = tracks.c.identity == sa.bindparam("identity")

_FIND = Prepared(sa.select(tracks.c.number, tracks.c.identity).where(_NAMED))
_START = Prepared(
    sa.insert(tracks).values(
        given("id", "camera", "identity", "state", "started_ms", "duration_ms", "epoch", "label") | {"visits": 1}
    )
)
_QUEUE = Prepared(sa.insert(uncounted).values(track=sa.bindparam("track"), version=0))
_CHANGE = Prepared(sa.update(tracks).where(_NAMED, is_open).values(state=sa.bindparam("state"), duration_ms=_LASTING))
_EXTEND = Prepared(sa.update(tracks).where(_NAMED, is_open).values(duration_ms=_LASTING))
_END = Prepared(sa.update(tracks).where(_NAMED).values(given("state", "started_ms", "duration_ms", "reason", "epoch")))
_RELABEL = Prepared(
    sa.update(tracks)
    .where(_NAMED, is_open, tracks.c.label != sa.bindparam("label"))
    .values(given("label"))
    .returning(tracks.c.number)
)
_PICTURE = Prepared(
    sa.insert(thumbnails)
    .prefix_with("OR REPLACE")
    .from_select(["track", "jpeg"], sa.select(tracks.c.number, sa.bindparam("jpeg")).where(_NAMED))
)
_PIECES_WAITING = sa.select(sa.func.count()).where(path_pieces.c.track == tracks.c.number).scalar_subquery()
_FIND_ALL = Prepared(
    sa.select(tracks.c.id, tracks.c.number, is_open, _PIECES_WAITING).where(tracks.c.id.in_(listed("ids")))
)
_DROP_ALIAS = Prepared(sa.delete(identity_aliases).where(identity_aliases.c.id == sa.bindparam("identity")))
_COUNT_VISITS = Prepared(
    sa.select(sa.func.count()).select_from(sa.select(1).where(_HAS_IDENTITY).limit(COUNTED_VISITS).subquery())
)
_SET_VISITS = Prepared(
    sa.update(tracks)
    .where(_HAS_IDENTITY, tracks.c.visits != sa.bindparam("count"))
    .values(visits=sa.bindparam("count"))
)


class _Found(NamedTuple):
    number: int
    identity: str


def apply_event(connection: sa.Connection, event: Event, epoch: int | None) -> None:
    """`epoch` names the host that sent the event."""
    match event:
        case Event(type=EventType.TRACK_STARTED, identity=str(identity)):
            started_ms = to_ms(event.time if event.started_at is None else event.started_at)
            row = _START(
                connection,
                id=event.track,
                camera=event.camera,
                identity=identity,
                state=event.state or TrackState.MOVING,
                started_ms=started_ms,
                duration_ms=to_ms(event.time) - started_ms,
                epoch=epoch,
                label=labels.number_of(connection, event.label),
            )
            _QUEUE(connection, track=row.lastrowid)
            _join(connection, identity)
        case Event(type=EventType.TRACK_ENDED, summary=summary) if summary:
            _relabel(connection, event)  # in case `track.labelled` was lost in a gap of the log
            _END(
                connection,
                track=event.track,
                state=TrackState.ENDED,
                started_ms=to_ms(summary.started_at),
                duration_ms=to_ms(summary.ended_at) - to_ms(summary.started_at),
                reason=event.reason,
                epoch=None,
            )
        case Event(type=EventType.TRACK_LABELLED):
            _relabel(connection, event)
        case Event(type=EventType.TRACK_MERGED, track=str(absorbed), into=str(into)):
            _merge(connection, absorbed, into)
        case Event(type=EventType.IDENTITY_MATCHED, track=str(track_id), identity=str(identity)):
            if track := _find(connection, track_id):
                connection.execute(sa.update(tracks).where(tracks.c.id == track_id).values(identity=identity))
                _join(connection, identity)
                _leave(connection, track.identity, track.number)
        case Event(type=EventType.CAMERA_ONLINE, width=int(width), height=int(height)):
            runs.add(connection, event.camera, runs.Run(to_ms(event.time), width, height))
        case Event(state=TrackState() as state):
            _CHANGE(connection, track=event.track, state=state, until_ms=to_ms(event.time))


def apply_paths(connection: sa.Connection, pieces: Sequence[PathPiece], ended: Collection[str]) -> None:
    """`ended` holds the ids of the tracks that have just ended. Those keep no loose pieces."""
    ids = json.dumps([*(piece.track for piece in pieces), *ended])
    found = _FIND_ALL(connection, ids=ids).fetchall()
    numbers = {track_id: number for track_id, number, _, _ in found}
    for track_id, number, running, _ in found:
        if not running and track_id not in ended:  # its end and its last piece came in two deliveries
            corrections.count_again(connection, number)
    paths.append(connection, ((numbers[piece.track], piece) for piece in pieces if piece.track in numbers))
    for track_id, number, running, waiting in found:
        if (not running or waiting >= paths.MAX_PIECES) and (last_ms := paths.fold(connection, number)) and running:
            _EXTEND(connection, track=track_id, until_ms=last_ms)


def apply_thumbnail(connection: sa.Connection, thumbnail: Thumbnail) -> None:
    _PICTURE(connection, track=thumbnail.track, jpeg=thumbnail.jpeg)


def _relabel(connection: sa.Connection, event: Event) -> None:
    if event.label is not None:
        label = labels.number_of(connection, event.label)
        for (track,) in _RELABEL(connection, track=event.track, label=label).fetchall():
            corrections.relabel(connection, track)


def _merge(connection: sa.Connection, absorbed_id: str, into_id: str) -> None:
    """Only the absorbed track's ids are kept. The other's next piece of path brings the points."""
    absorbed, into = _find(connection, absorbed_id), _find(connection, into_id)
    if into is None:  # lost in a gap of the log
        update = sa.update(tracks).where(tracks.c.id == absorbed_id)
        connection.execute(update.values(state=TrackState.ENDED, reason=EndReason.LOST, epoch=None))
        return
    connection.execute(sa.insert(aliases), {"id": absorbed_id, "track": into.number})
    if absorbed is None:
        return
    for table in (aliases, identity_aliases):
        connection.execute(sa.update(table).where(table.c.track == absorbed.number).values(track=into.number))
    corrections.withdraw(connection, [absorbed.number])
    removal.shred_track(connection, absorbed.number)
    _leave(connection, absorbed.identity, into.number)


def _join(connection: sa.Connection, identity: str) -> None:
    """A track has taken `identity`, which is thus an alias no longer, if it was one."""
    _DROP_ALIAS(connection, identity=identity)
    recount(connection, identity)


def _leave(connection: sa.Connection, identity: str, heir: int) -> None:
    """A track has given up `identity`. If it was the last to have it, the id follows the track `heir` from now on."""
    if not recount(connection, identity):
        connection.execute(sa.insert(identity_aliases), {"id": identity, "track": heir})


def recount(connection: sa.Connection, identity: str) -> int:
    """Call it when `identity` has gained or lost a track. Returns its `visits`."""
    visits: int = _COUNT_VISITS.value(connection, identity=identity)
    _SET_VISITS(connection, identity=identity, count=visits)
    return visits


def _find(connection: sa.Connection, track_id: str) -> _Found | None:
    row = _FIND(connection, track=track_id).fetchone()
    return None if row is None else _Found(*row)
