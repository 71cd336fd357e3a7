"""Finding identities. An identity has no row of its own: it is the tracks that have its id."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa

from hebbtrack.store.filters import duration_of
from hebbtrack.store.tables import identity_aliases, is_open, thumbnails, tracks


class StoredIdentity(NamedTuple):
    id: str
    first_seen_ms: int
    last_seen_ms: int
    present: bool
    visit_count: int
    cameras: list[str]
    pictured_track: str | None


def _described() -> sa.Select[*tuple[Any, ...]]:
    """A regular has thousands of visits. They are read in the index alone, but for the one whose picture is shown."""
    visit, pictured = tracks.alias(), tracks.alias()
    longest_first = sa.select(visit.c.number).where(visit.c.identity == tracks.c.identity).correlate(tracks)
    # The limit, which is none, keeps it a query of its own, whose order then holds.
    visits = longest_first.order_by(visit.c.duration_ms.desc()).limit(-1).subquery()
    number = sa.select(visits).where(sa.exists().where(thumbnails.c.track == visits.c.number)).limit(1)
    running = tracks.c.number.in_(sa.select(tracks.c.number).where(is_open).correlate(None))
    return sa.select(
        tracks.c.identity,
        sa.func.min(tracks.c.started_ms),
        sa.func.max(tracks.c.started_ms + sa.case((running, duration_of(tracks)), else_=tracks.c.duration_ms)),
        tracks.c.identity.in_(sa.select(tracks.c.identity).where(is_open).correlate(None)),
        sa.func.count(),
        sa.func.json_group_array(tracks.c.camera.distinct(), type_=sa.JSON),
        sa.select(pictured.c.id).where(pictured.c.number == number.scalar_subquery()).scalar_subquery(),
    ).group_by(tracks.c.identity)


_DESCRIBED = _described()


def resolve(connection: sa.Connection, identity_id: str) -> str:
    """The id that an alias stands for. Any other is returned as it is."""
    followed = sa.select(tracks.c.identity).where(
        identity_aliases.c.id == identity_id, identity_aliases.c.track == tracks.c.number
    )
    return connection.scalar(followed) or identity_id


def aliases_of(connection: sa.Connection, identity_id: str) -> list[str]:
    query = sa.select(identity_aliases.c.id).where(
        tracks.c.identity == identity_id, identity_aliases.c.track == tracks.c.number
    )
    return sorted(connection.scalars(query))


def describe(connection: sa.Connection, identity_ids: Sequence[str]) -> list[StoredIdentity]:
    """In the order given, less those that no track has."""
    rows = connection.execute(_DESCRIBED.where(tracks.c.identity.in_(identity_ids)))
    found = {row.identity: StoredIdentity(*row) for row in rows}
    return [found[identity_id] for identity_id in identity_ids if identity_id in found]
