"""The labels that tracks have had. Tracks and tallies hold a label's number, which is shorter than its name."""

import json
from collections.abc import Collection

import sqlalchemy as sa

from hebbtrack.store.prepared import Prepared, listed
from hebbtrack.store.tables import labels, tracks

NO_LABEL = 0

Wanted = list[int] | None
"""The numbers of the labels that a filter keeps, or None if it keeps every track."""

_NUMBERS = Prepared(sa.select(labels.c.number).where(labels.c.name.in_(listed("names"))))
_ADD = Prepared(sa.insert(labels).values(name=sa.bindparam("name")))

name_of_track = sa.select(labels.c.name).where(labels.c.number == tracks.c.label).scalar_subquery()


def wanted(connection: sa.Connection, names: Collection[str]) -> Wanted:
    """A name that no track has had keeps nothing, and no names keep everything."""
    return [number for (number,) in _NUMBERS(connection, names=json.dumps(list(names)))] if names else None


def number_of(connection: sa.Connection, name: str | None) -> int:
    """A new name is given one."""
    if name is None:
        return NO_LABEL
    return int(_NUMBERS.value(connection, names=json.dumps([name])) or _ADD(connection, name=name).lastrowid or 0)
