"""Reading stored tracks."""

from typing import Any, NamedTuple

import sqlalchemy as sa

from hebbtrack.store import labels
from hebbtrack.store.filters import Place, TrackFilter, duration_of
from hebbtrack.store.search import find_places
from hebbtrack.store.tables import aliases, thumbnails, tracks
from hebbtrack_workers.results import EndReason, TrackState


class StoredTrack(NamedTuple):
    number: int
    id: str
    camera: str
    identity: str
    state: TrackState
    started_ms: int
    duration_ms: int
    reason: EndReason | None
    label: str | None
    has_thumbnail: bool


_SHOWN: sa.Select[*tuple[Any, ...]] = sa.select(
    *(duration_of(tracks) if name == "duration_ms" else tracks.c[name] for name in StoredTrack._fields[:-2]),
    labels.name_of_track,
    sa.exists().where(thumbnails.c.track == tracks.c.number),
)


def get(connection: sa.Connection, track_id: str) -> StoredTrack | None:
    """The id of a merged track gives the track that it went into."""
    heir = sa.select(aliases.c.track).where(aliases.c.id == track_id).scalar_subquery()
    query = _SHOWN.where((tracks.c.id == track_id) | (tracks.c.number == heir))
    row = connection.execute(query).first()
    return None if row is None else StoredTrack(*row)


def merged_into(connection: sa.Connection, track: int) -> list[str]:
    """The ids of the tracks that were."""
    return list(connection.scalars(sa.select(aliases.c.id).where(aliases.c.track == track)))


def thumbnail(connection: sa.Connection, track: int) -> bytes | None:
    jpeg: bytes | None = connection.scalar(sa.select(thumbnails.c.jpeg).where(thumbnails.c.track == track))
    return jpeg


def search(connection: sa.Connection, wanted: TrackFilter, below: Place | None, limit: int) -> list[StoredTrack]:
    """Newest start first."""
    numbers = [place.number for place in find_places(connection, wanted, below, limit)]
    found = {row.number: StoredTrack(*row) for row in connection.execute(_SHOWN.where(tracks.c.number.in_(numbers)))}
    return [found[number] for number in numbers]
