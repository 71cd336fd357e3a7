"""Taking a track out of the tables, and out of the file's bytes."""

from collections.abc import Collection

import sqlalchemy as sa

from hebbtrack.store import paths
from hebbtrack.store.tables import aliases, identity_aliases, path_chunks, thumbnails, tracks

# Rows on each side that span the few pages over which SQLite shuffles a row.
NEARBY_CHUNKS, NEARBY_THUMBNAILS = 32, 6

_OF_A_TRACK = (tracks.c.number, path_chunks.c.track, thumbnails.c.track, aliases.c.track, identity_aliases.c.track)


def delete_tracks(connection: sa.Connection, numbers: Collection[int]) -> None:
    for column in _OF_A_TRACK:
        connection.execute(sa.delete(column.table).where(column.in_(numbers)))


def shred_track(connection: sa.Connection, number: int) -> None:
    delete_tracks(connection, [number])
    rewrite_around(connection, path_chunks.c.place, paths.first_place(number), NEARBY_CHUNKS)
    rewrite_around(connection, thumbnails.c.track, number, NEARBY_THUMBNAILS)


def rewrite_around(connection: sa.Connection, key: sa.Column[int], value: int, count: int) -> None:
    """Take out the `count` rows on each side of `value`, and put them back.

    SQLite zeroes a deleted row, but not the copies that it left in the slack of nearby pages as it moved the row about.
    It does zero a page that falls empty.
    """
    before = sa.select(key).where(key < value).order_by(key.desc()).limit(count)
    after = sa.select(key).where(key >= value).order_by(key).limit(count)
    taking = sa.delete(key.table).where(key.in_(before) | key.in_(after)).returning(key.table)
    if rows := connection.execute(taking).mappings().all():
        connection.execute(sa.insert(key.table), sorted(map(dict, rows), key=lambda row: row[key.name]))
