"""What each record does to the tables of tracks. A record of a track that is not there does nothing."""

from typing import NamedTuple

import sqlalchemy as sa

from hebbtrack.schemas.times import to_ms
from hebbtrack.store import paths, removal
from hebbtrack.store.tables import COUNTED_VISITS, aliases, identity_aliases, is_open, thumbnails, tracks
from hebbtrack_workers.hosting.messages import Thumbnail
from hebbtrack_workers.results import EndReason, Event, EventType, PathPiece, TrackState


class _Found(NamedTuple):
    number: int
    identity: str


def apply_event(connection: sa.Connection, event: Event, epoch: int | None) -> None:
    """`epoch` names the host that sent the event."""
    update = sa.update(tracks).where(tracks.c.id == event.track)
    match event:
        case Event(type=EventType.TRACK_STARTED, identity=str(identity)):
            started_ms = to_ms(event.time if event.started_at is None else event.started_at)
            connection.execute(
                sa.insert(tracks).values(
                    id=event.track,
                    camera=event.camera,
                    identity=identity,
                    visits=1,
                    state=event.state or TrackState.MOVING,
                    started_ms=started_ms,
                    duration_ms=to_ms(event.time) - started_ms,
                    epoch=epoch,
                )
            )
            _join(connection, identity)
        case Event(type=EventType.TRACK_ENDED, summary=summary) if summary:
            connection.execute(
                update.values(
                    state=TrackState.ENDED,
                    started_ms=to_ms(summary.started_at),
                    duration_ms=to_ms(summary.ended_at) - to_ms(summary.started_at),
                    reason=event.reason,
                    epoch=None,
                )
            )
        case Event(type=EventType.TRACK_MERGED, track=str(absorbed), into=str(into)):
            _merge(connection, absorbed, into)
        case Event(type=EventType.IDENTITY_MATCHED, track=str(track_id), identity=str(identity)):
            if track := _find(connection, track_id):
                connection.execute(update.values(identity=identity))
                _join(connection, identity)
                _leave(connection, track.identity, track.number)
        case Event(state=TrackState() as state):
            connection.execute(update.where(is_open).values(state=state, duration_ms=_lasting_until(to_ms(event.time))))


def apply_path(connection: sa.Connection, piece: PathPiece) -> None:
    track = _find(connection, piece.track)
    if track and (last_ms := paths.replace_tail(connection, track.number, piece)) is not None:
        update = sa.update(tracks).where(tracks.c.number == track.number, is_open)
        connection.execute(update.values(duration_ms=_lasting_until(last_ms)))


def apply_thumbnail(connection: sa.Connection, thumbnail: Thumbnail) -> None:
    row = sa.select(tracks.c.number, sa.literal(thumbnail.jpeg)).where(tracks.c.id == thumbnail.track)
    connection.execute(sa.insert(thumbnails).prefix_with("OR REPLACE").from_select(["track", "jpeg"], row))


def _merge(connection: sa.Connection, absorbed_id: str, into_id: str) -> None:
    """Only the absorbed track's ids are kept. The other's next piece of path brings the points."""
    absorbed, into = _find(connection, absorbed_id), _find(connection, into_id)
    if into is None:  # lost in a gap of the log
        update = sa.update(tracks).where(tracks.c.id == absorbed_id)
        connection.execute(update.values(state=TrackState.ENDED, reason=EndReason.LOST, epoch=None))
        return
    connection.execute(sa.insert(aliases).values(id=absorbed_id, track=into.number))
    if absorbed is None:
        return
    for table in (aliases, identity_aliases):
        connection.execute(sa.update(table).where(table.c.track == absorbed.number).values(track=into.number))
    removal.shred_track(connection, absorbed.number)
    _leave(connection, absorbed.identity, into.number)


def _join(connection: sa.Connection, identity: str) -> None:
    """A track has taken `identity`, which is thus an alias no longer, if it was one."""
    connection.execute(sa.delete(identity_aliases).where(identity_aliases.c.id == identity))
    recount(connection, identity)


def _leave(connection: sa.Connection, identity: str, heir: int) -> None:
    """A track has given up `identity`. If it was the last to have it, the id follows the track `heir` from now on."""
    if not recount(connection, identity):
        connection.execute(sa.insert(identity_aliases).values(id=identity, track=heir))


def recount(connection: sa.Connection, identity: str) -> int:
    """Call it when `identity` has gained or lost a track. Returns its `visits`."""
    has_it = tracks.c.identity == identity
    visits: int = connection.execute(sa.select(sa.func.min(sa.func.count(), COUNTED_VISITS)).where(has_it)).scalar_one()
    connection.execute(sa.update(tracks).where(has_it, tracks.c.visits != visits).values(visits=visits))
    return visits


def _find(connection: sa.Connection, track_id: str) -> _Found | None:
    row = connection.execute(sa.select(tracks.c.number, tracks.c.identity).where(tracks.c.id == track_id)).first()
    return None if row is None else _Found(*row)


def _lasting_until(time_ms: int) -> sa.ColumnElement[int]:
    return sa.func.max(tracks.c.duration_ms, time_ms - tracks.c.started_ms)
