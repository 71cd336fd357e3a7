"""Statements that run hundreds of times a second."""

import sqlite3
from collections.abc import Iterable
from typing import Any, cast

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError

# What a caller that puts up with a failing disk must catch. `Prepared` raises the driver's own errors.
DATABASE_ERRORS = (DBAPIError, sqlite3.Error)


class Prepared:
    """Compiled once and handed straight to the driver. SQLAlchemy would take ten times as long as SQLite to run it."""

    def __init__(self, statement: sa.ClauseElement) -> None:
        compiled = statement.compile(dialect=sqlite.dialect(paramstyle="named"))
        self._sql = str(compiled)
        self._constants = {name: value for name, value in (compiled.params or {}).items() if value is not None}

    def __call__(self, connection: sa.Connection, **values: object) -> sqlite3.Cursor:
        """Read the cursor to its end, or let go of it, before the transaction ends."""
        return _driver(connection).execute(self._sql, self._constants | values)

    def each(self, connection: sa.Connection, rows: Iterable[dict[str, Any]]) -> None:
        _driver(connection).executemany(self._sql, (self._constants | row for row in rows) if self._constants else rows)

    def value(self, connection: sa.Connection, **values: object) -> Any:
        """The first column of the first row, or None."""
        row = self(connection, **values).fetchone()
        return row and row[0]


def given(*names: str) -> dict[str, sa.BindParameter[Any]]:
    """Columns whose values are passed under their own names."""
    return {name: sa.bindparam(name) for name in names}


def listed(name: str) -> sa.Select[Any]:
    """The members of a JSON array that is passed as `name`, so that one statement serves lists of any length."""
    return sa.select(sa.func.json_each(sa.bindparam(name)).table_valued("value"))


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.dbapi_connection)
