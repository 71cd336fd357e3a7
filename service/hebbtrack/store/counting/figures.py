"""What is counted on a camera. A figure is known by its shape, so it keeps its counts when it is renamed."""

import json
from collections.abc import Collection, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from hebbtrack.store import log
from hebbtrack.store.prepared import Prepared
from hebbtrack.store.tables import bookmarks, figures, tallies, tracks
from hebbtrack_workers.counting.layout import Layout, Line, Zone

HEAT = "heat"
"""The shape of the figure that holds where people were."""
HOUR_MS = 3_600_000
FOREVER_MS = 2**31 * HOUR_MS
"""Later than any time, in whole hours."""

_OF_CAMERA = Prepared(sa.select(figures).where(figures.c.camera == sa.bindparam("camera")))


class Figure(NamedTuple):
    number: int
    """0 until it is stored. It then has no tallies, and every track is in its backlog."""
    camera: str
    shape: str
    backlog_ms: int = FOREVER_MS
    since_seq: int = 2**63

    def place(self, time_ms: int) -> int:
        """Of its tally for the hour that holds `time_ms`."""
        return self.number * 2**32 + max(time_ms, 0) // HOUR_MS

    def drawn(self) -> Line | Zone:
        corners, loitering_s = json.loads(self.shape)
        outline = tuple((x, y) for x, y in corners)
        return Line("", outline[0], outline[1]) if len(outline) == 2 else Zone("", outline, loitering_s)


def shape_of(drawn: Line | Zone) -> str:
    corners, loitering_s = (
        ((drawn.start, drawn.end), None) if isinstance(drawn, Line) else (drawn.polygon, drawn.loitering_s)
    )
    return json.dumps([[(float(x), float(y)) for x, y in corners], loitering_s and float(loitering_s)])


def of_camera(connection: sa.Connection, camera: str) -> list[Figure]:
    return [Figure(*row) for row in _OF_CAMERA(connection, camera=camera)]


def find(connection: sa.Connection, camera: str, shapes: Collection[str]) -> list[Figure]:
    stored = {figure.shape: figure for figure in of_camera(connection, camera)}
    return [stored.get(shape) or Figure(0, camera, shape) for shape in shapes]


def with_backlog(connection: sa.Connection) -> list[str]:
    """The cameras that have such a figure."""
    return list(connection.scalars(sa.select(figures.c.camera).where(figures.c.backlog_ms > 0).distinct()))


def redraw(connection: sa.Connection, shapes: Mapping[str, Collection[str]]) -> None:
    """Keep just these, by camera. Heat is never dropped: a deleted camera keeps its history."""
    stored = [Figure(*row) for row in connection.execute(sa.select(figures))]
    for figure in stored:
        if figure.shape != HEAT and figure.shape not in shapes.get(figure.camera, ()):
            connection.execute(sa.delete(figures).where(figures.c.number == figure.number))
            connection.execute(sa.delete(bookmarks).where(bookmarks.c.figure == figure.number))
            _delete_tallies(connection, figure, FOREVER_MS)
    wanted = {(camera, shape) for camera in shapes for shape in shapes[camera]}
    for camera, shape in sorted(wanted - {(figure.camera, figure.shape) for figure in stored}):
        newest = sa.select(sa.func.max(tracks.c.started_ms) + 1).where(tracks.c.camera == camera)
        row = {"camera": camera, "shape": shape, "backlog_ms": connection.scalar(newest) or 0}
        connection.execute(sa.insert(figures), row | {"since_seq": log.last_seq(connection)})


def rename(connection: sa.Connection, camera: str, old: Layout, new: Layout) -> None:
    """A figure that takes a name disowns what the log has told under it, such as the exits when it last lost it."""
    named = {(drawn.name, shape_of(drawn)) for drawn in old.shapes}
    renamed = [shape_of(drawn) for drawn in new.shapes if (drawn.name, shape_of(drawn)) not in named]
    theirs = figures.c.camera == camera, figures.c.shape.in_(renamed)
    connection.execute(sa.update(figures).where(*theirs).values(since_seq=log.last_seq(connection)))


def shorten_backlog(connection: sa.Connection, figure: Figure, backlog_ms: int) -> None:
    connection.execute(sa.update(figures).where(figures.c.number == figure.number).values(backlog_ms=backlog_ms))


def trim(connection: sa.Connection, before_ms: int) -> None:
    """Delete the tallies of the hours that were over by then."""
    for row in connection.execute(sa.select(figures)).all():
        _delete_tallies(connection, Figure(*row), before_ms)


def _delete_tallies(connection: sa.Connection, figure: Figure, before_ms: int) -> None:
    place = tallies.c.place
    connection.execute(sa.delete(tallies).where(place >= figure.place(0), place < figure.place(before_ms)))
