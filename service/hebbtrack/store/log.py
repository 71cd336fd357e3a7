"""Reading the event log."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from hebbtrack.store import tables


class Entry(NamedTuple):
    seq: int
    type: str
    camera: str
    json: str


class Selection(NamedTuple):
    """Which messages a reader wants. An empty collection means all."""

    cameras: Collection[str] = ()
    types: Collection[str] = ()

    def admits(self, kind: str, camera: str) -> bool:
        return (not self.types or kind in self.types) and (not self.cameras or camera in self.cameras)


def log_id(connection: sa.Connection) -> str:
    """Made anew with the database, and when a backup is restored: it tells one log's `seq` from another's."""
    return str(connection.scalar(sa.select(tables.log.c.id)))


def last_seq(connection: sa.Connection) -> int:
    return int(connection.execute(sa.select(tables.log.c.last_seq)).scalar_one())


def first_seq(connection: sa.Connection) -> int:
    """Of the oldest event that is still kept; if none is, of the next one."""
    return connection.scalar(sa.select(sa.func.min(tables.events.c.seq))) or last_seq(connection) + 1


def entries_after(connection: sa.Connection, seq: int, selection: Selection, limit: int) -> list[Entry]:
    events = tables.events
    query = sa.select(events).where(events.c.seq > seq).order_by(events.c.seq).limit(limit)
    if selection.cameras:
        query = query.where(events.c.camera.in_(selection.cameras))
    if selection.types:
        query = query.where(events.c.type.in_(selection.types))
    return [Entry(*row) for row in connection.execute(query)]
