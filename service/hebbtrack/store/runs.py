"""The size of each camera's pictures. A run lasts from one `camera.online` to the next."""

from typing import NamedTuple

import sqlalchemy as sa

from hebbtrack.store.tables import runs


class Run(NamedTuple):
    since_ms: int
    width: int
    height: int


def add(connection: sa.Connection, camera: str, run: Run) -> None:
    connection.execute(sa.insert(runs).prefix_with("OR REPLACE"), {"camera": camera, **run._asdict()})


def at(connection: sa.Connection, camera: str, time_ms: int) -> Run | None:
    """The run that `time_ms` lies in, or else the first."""
    query = sa.select(*runs.c[Run._fields]).where(runs.c.camera == camera).limit(1)
    begun = query.where(runs.c.since_ms <= time_ms).order_by(runs.c.since_ms.desc())
    row = connection.execute(begun).first() or connection.execute(query.order_by(runs.c.since_ms)).first()
    return None if row is None else Run(*row)


def after(connection: sa.Connection, camera: str, run: Run) -> Run | None:
    later = sa.select(*runs.c[Run._fields]).where(runs.c.camera == camera, runs.c.since_ms > run.since_ms)
    row = connection.execute(later.order_by(runs.c.since_ms).limit(1)).first()
    return None if row is None else Run(*row)


def trim(connection: sa.Connection, before_ms: int) -> None:
    """Delete those that were over by then. No track spans two runs, so none of theirs is left."""
    later = runs.alias()
    was_over = sa.exists().where(
        later.c.camera == runs.c.camera, later.c.since_ms > runs.c.since_ms, later.c.since_ms < before_ms
    )
    connection.execute(sa.delete(runs).where(runs.c.since_ms < before_ms, was_over))
