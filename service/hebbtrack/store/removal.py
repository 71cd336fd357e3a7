"""Taking a track out of the tables, and out of the file's bytes."""

import json
from collections.abc import Collection

import sqlalchemy as sa

from hebbtrack.store import paths
from hebbtrack.store.prepared import Prepared, listed
from hebbtrack.store.tables import (
    aliases,
    bookmarks,
    identity_aliases,
    path_chunks,
    path_pieces,
    thumbnails,
    tracks,
    uncounted,
)

# Rows on each side that span the few pages over which SQLite shuffles a row.
NEARBY_CHUNKS, NEARBY_THUMBNAILS = 32, 6

_OF_A_TRACK = (path_chunks, path_pieces, thumbnails, aliases, identity_aliases, uncounted, bookmarks)
_DELETE = {
    column.table: Prepared(sa.delete(column.table).where(column.in_(listed("numbers"))))
    for column in (tracks.c.number, *(table.c.track for table in _OF_A_TRACK))
}


def delete_tracks(connection: sa.Connection, numbers: Collection[int]) -> set[sa.Table]:
    """Returns the tables that had rows of theirs."""
    listing = json.dumps(list(numbers))
    return {table for table, delete in _DELETE.items() if delete(connection, numbers=listing).rowcount}


def shred_track(connection: sa.Connection, number: int) -> None:
    """Copies of its loose pieces may stay until `rewrite_whole` is given their table."""
    touched = delete_tracks(connection, [number])
    if path_chunks in touched:
        rewrite_around(connection, path_chunks.c.place, paths.first_place(number), NEARBY_CHUNKS)
    if thumbnails in touched:
        rewrite_around(connection, thumbnails.c.track, number, NEARBY_THUMBNAILS)


def rewrite_whole(connection: sa.Connection, table: sa.Table) -> None:
    """As `rewrite_around`, for a table that is always small."""
    if rows := connection.execute(sa.delete(table).returning(table)).mappings().all():
        connection.execute(sa.insert(table), list(map(dict, rows)))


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
