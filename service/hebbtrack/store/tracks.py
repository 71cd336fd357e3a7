"""Finding stored tracks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import sqlalchemy as sa

from hebbtrack.store import identities
from hebbtrack.store.tables import aliases, is_open, thumbnails, tracks
from hebbtrack_workers.results import EndReason, TrackState

# Sorting this many tracks takes about as long as finding a page of them among a million.
FEW = 5000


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
    min_visits: int | None = None
    """Of the track's identity."""
    first_of_identity: bool = False
    """Of the tracks of one identity that pass the other filters, keep only the earliest."""


def get(connection: sa.Connection, track_id: str) -> StoredTrack | None:
    """The id of a merged track gives the track that it went into."""
    merged_into = sa.select(aliases.c.track).where(aliases.c.id == track_id).scalar_subquery()
    query = _select(tracks).where((tracks.c.id == track_id) | (tracks.c.number == merged_into))
    row = connection.execute(query).first()
    return None if row is None else StoredTrack(*row)


def thumbnail(connection: sa.Connection, track: int) -> bytes | None:
    jpeg: bytes | None = connection.scalar(sa.select(thumbnails.c.jpeg).where(thumbnails.c.track == track))
    return jpeg


def search(connection: sa.Connection, wanted: TrackFilter, below: Place | None, limit: int) -> list[StoredTrack]:
    """Newest start first."""
    if wanted.identity is not None:
        wanted = replace(wanted, identity=identities.resolve(connection, wanted.identity))
    source = _candidates(connection, wanted)
    track = source.c
    query = _select(source).where(*_conditions(source, wanted))
    if below is not None:
        query = query.where(_place(source) < below)
    if wanted.after_ms is not None:
        query = query.where(track.started_ms >= _earliest_start_ms(connection, wanted.after_ms))
    if wanted.first_of_identity:
        query = query.where((track.visits == 1) | ~_has_earlier_visit(source, wanted))
    query = query.order_by(track.started_ms.desc(), track.number.desc()).limit(limit)
    return [StoredTrack(*row) for row in connection.execute(query)]


def _conditions(source: sa.FromClause, wanted: TrackFilter) -> Iterator[sa.ColumnElement[bool]]:
    track = source.c
    if wanted.cameras:
        yield track.camera.in_(wanted.cameras)
    if wanted.identity is not None:
        yield track.identity == wanted.identity
    if wanted.states:
        yield track.state.in_(wanted.states)
    if wanted.after_ms is not None:
        # Asking `epoch` itself whether a track is open would read each row, where the index has all the rest.
        still_open = track.number.in_(sa.select(tracks.c.number).where(is_open).correlate(None))
        yield (track.started_ms + track.duration_ms >= wanted.after_ms) | still_open
    if wanted.before_ms is not None:
        yield track.started_ms <= wanted.before_ms
    if wanted.min_duration_ms is not None:
        yield track.duration_ms >= wanted.min_duration_ms
    if wanted.min_visits is not None:
        yield track.visits >= wanted.min_visits


def _has_earlier_visit(source: sa.FromClause, wanted: TrackFilter) -> sa.Exists:
    visit = tracks.alias()
    # Wrapped in a function, these cannot tempt SQLite away from the index of identities.
    passes = sa.func.coalesce(sa.and_(_place(visit) < _place(source), *_conditions(visit, wanted)), False)
    return sa.exists().where(visit.c.identity == source.c.identity, passes)


def _place(source: sa.FromClause) -> sa.Tuple:
    return sa.tuple_(source.c.started_ms, source.c.number)


def _select(source: sa.FromClause) -> sa.Select[*tuple[Any, ...]]:
    has_thumbnail = sa.exists().where(thumbnails.c.track == source.c.number)
    return sa.select(*(source.c[name] for name in StoredTrack._fields[:-1]), has_thumbnail)


def _candidates(connection: sa.Connection, wanted: TrackFilter) -> sa.FromClause:
    """All tracks; or, if one of the filters lets few through, just those.

    SQLite walks back in time until it has a page, which takes long when matches are rare. It cannot know when they are.
    """
    narrowing: list[sa.ColumnElement[bool]] = []
    if wanted.identity is not None:
        narrowing.append(tracks.c.identity == wanted.identity)
    if wanted.states and TrackState.ENDED not in wanted.states:
        narrowing.append(is_open)
    if wanted.min_duration_ms is not None:
        narrowing.append(tracks.c.duration_ms >= wanted.min_duration_ms)
    if wanted.min_visits is not None:
        narrowing.append(tracks.c.visits >= wanted.min_visits)
    for condition in narrowing:
        if connection.scalar(sa.select(tracks.c.number).where(condition).offset(FEW).limit(1)) is None:
            return sa.select(tracks).where(condition).limit(FEW).subquery()  # the limit keeps it a query of its own
    return tracks


def _earliest_start_ms(connection: sa.Connection, time_ms: int) -> int:
    """No track that started before this was still there at `time_ms`, so a search can stop at it."""
    longest_ms: int = connection.scalar(sa.select(sa.func.max(tracks.c.duration_ms))) or 0
    return min([time_ms - longest_ms, *connection.scalars(sa.select(tracks.c.started_ms).where(is_open))])
