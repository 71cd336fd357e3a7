"""Finding stored tracks."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import sqlalchemy as sa

from hebbtrack.store.tables import is_open, thumbnails, tracks
from hebbtrack_workers.results import EndReason, TrackState


class Place(NamedTuple):
    """Where a track stands in a listing, which runs from the greatest to the least."""

    started_ms: int
    number: int


class StoredTrack(NamedTuple):
    number: int
    id: str
    camera: str
    identity: str
    state: TrackState
    started_ms: int
    duration_ms: int
    reason: EndReason | None
    has_thumbnail: bool


@dataclass(frozen=True, slots=True)
class TrackFilter:
    cameras: tuple[str, ...] = ()
    identity: str | None = None
    states: tuple[TrackState, ...] = ()
    after_ms: int | None = None
    before_ms: int | None = None
    min_duration_ms: int | None = None


def get(connection: sa.Connection, track_id: str) -> StoredTrack | None:
    row = connection.execute(_select().where(tracks.c.id == track_id)).first()
    return None if row is None else StoredTrack(*row)


def thumbnail(connection: sa.Connection, track: int) -> bytes | None:
    jpeg: bytes | None = connection.scalar(sa.select(thumbnails.c.jpeg).where(thumbnails.c.track == track))
    return jpeg


def search(connection: sa.Connection, wanted: TrackFilter, below: Place | None, limit: int) -> list[StoredTrack]:
    """Newest start first."""
    query = _select().order_by(tracks.c.started_ms.desc(), tracks.c.number.desc()).limit(limit)
    if below is not None:
        query = query.where(sa.tuple_(tracks.c.started_ms, tracks.c.number) < below)
    if wanted.cameras:
        query = query.where(tracks.c.camera.in_(wanted.cameras))
    if wanted.identity is not None:
        query = query.where(tracks.c.identity == wanted.identity)
    if wanted.states:
        query = query.where(tracks.c.state.in_(wanted.states))
        if TrackState.ENDED not in wanted.states:
            query = query.where(tracks.c.number.in_(_open_numbers()))
    if wanted.after_ms is not None:
        query = query.where(_lasts_until(connection, wanted.after_ms))
    if wanted.before_ms is not None:
        query = query.where(tracks.c.started_ms <= wanted.before_ms)
    if wanted.min_duration_ms is not None:
        query = query.where(tracks.c.duration_ms >= wanted.min_duration_ms)
    return [StoredTrack(*row) for row in connection.execute(query)]


def _select() -> sa.Select[*tuple[Any, ...]]:
    has_thumbnail = sa.exists().where(thumbnails.c.track == tracks.c.number)
    return sa.select(*(tracks.c[name] for name in StoredTrack._fields[:-1]), has_thumbnail)


def _open_numbers() -> sa.Select[int]:
    return sa.select(tracks.c.number).where(is_open).correlate(None)


def _lasts_until(connection: sa.Connection, time_ms: int) -> sa.ColumnElement[bool]:
    """True of tracks that are open or ended no earlier, with a bound on their start at which the search can stop."""
    longest_ms = connection.scalar(sa.select(sa.func.max(tracks.c.duration_ms))) or 0
    open_starts_ms = connection.scalars(sa.select(tracks.c.started_ms).where(is_open))
    earliest_ms = min([time_ms - longest_ms, *open_starts_ms])
    overlaps = (tracks.c.started_ms + tracks.c.duration_ms >= time_ms) | tracks.c.number.in_(_open_numbers())
    return (tracks.c.started_ms >= earliest_ms) & overlaps
