"""What each record does to the tables of tracks. A record of a track that is not there does nothing."""

import sqlalchemy as sa

from hebbtrack.schemas.times import to_ms
from hebbtrack.store import paths
from hebbtrack.store.tables import aliases, is_open, path_chunks, thumbnails, tracks
from hebbtrack_workers.hosting.messages import Thumbnail
from hebbtrack_workers.results import EndReason, Event, EventType, PathPiece, TrackState


def apply_event(connection: sa.Connection, event: Event, epoch: int | None) -> None:
    """`epoch` names the host that sent the event."""
    update = sa.update(tracks).where(tracks.c.id == event.track)
    match event:
        case Event(type=EventType.TRACK_STARTED):
            started_ms = to_ms(event.time if event.started_at is None else event.started_at)
            connection.execute(
                sa.insert(tracks).values(
                    id=event.track,
                    camera=event.camera,
                    identity=event.identity,
                    state=event.state or TrackState.MOVING,
                    started_ms=started_ms,
                    duration_ms=to_ms(event.time) - started_ms,
                    epoch=epoch,
                )
            )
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
        case Event(state=TrackState() as state):
            connection.execute(update.where(is_open).values(state=state, duration_ms=_lasting_until(to_ms(event.time))))


def apply_path(connection: sa.Connection, piece: PathPiece) -> None:
    number = _number(connection, piece.track)
    if number is not None and (last_ms := paths.replace_tail(connection, number, piece)) is not None:
        update = sa.update(tracks).where(tracks.c.number == number, is_open)
        connection.execute(update.values(duration_ms=_lasting_until(last_ms)))


def apply_thumbnail(connection: sa.Connection, thumbnail: Thumbnail) -> None:
    row = sa.select(tracks.c.number, sa.literal(thumbnail.jpeg)).where(tracks.c.id == thumbnail.track)
    connection.execute(sa.insert(thumbnails).prefix_with("OR REPLACE").from_select(["track", "jpeg"], row))


def _merge(connection: sa.Connection, absorbed_id: str, into_id: str) -> None:
    """Only the absorbed track's id is kept. The other's next piece of path brings the points."""
    absorbed, into = _number(connection, absorbed_id), _number(connection, into_id)
    if into is None:  # lost in a gap of the log
        update = sa.update(tracks).where(tracks.c.number == absorbed)
        connection.execute(update.values(state=TrackState.ENDED, reason=EndReason.LOST, epoch=None))
        return
    for column in (tracks.c.number, path_chunks.c.track, thumbnails.c.track):
        connection.execute(sa.delete(column.table).where(column == absorbed))
    connection.execute(sa.update(aliases).where(aliases.c.track == absorbed).values(track=into))
    connection.execute(sa.insert(aliases).values(id=absorbed_id, track=into))


def _number(connection: sa.Connection, track_id: str) -> int | None:
    number: int | None = connection.scalar(sa.select(tracks.c.number).where(tracks.c.id == track_id))
    return number


def _lasting_until(time_ms: int) -> sa.ColumnElement[int]:
    return sa.func.max(tracks.c.duration_ms, time_ms - tracks.c.started_ms)
