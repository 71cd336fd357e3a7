"""What the outlets need to go on after a restart."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from hebbtrack.store.tables import cursors, retained_topics


class Cursor(NamedTuple):
    outlet: str
    log_id: str
    seq: int


def load_cursors(connection: sa.Connection) -> dict[str, Cursor]:
    return {row.outlet: Cursor(*row) for row in connection.execute(sa.select(cursors))}


def save_cursors(connection: sa.Connection, moved: Collection[Cursor]) -> None:
    connection.execute(sa.insert(cursors).prefix_with("OR REPLACE"), [cursor._asdict() for cursor in moved])


def load_topics(connection: sa.Connection) -> frozenset[str]:
    return frozenset(connection.scalars(sa.select(retained_topics.c.topic)))


def save_topics(connection: sa.Connection, topics: Collection[str]) -> None:
    connection.execute(sa.delete(retained_topics))
    if topics:
        connection.execute(sa.insert(retained_topics), [{"topic": topic} for topic in topics])
