"""Random paths for a store, and a plain statement of what they come to."""

from collections.abc import Iterable, Mapping

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from hebbtrack.store import paths, tables
from hebbtrack.store.counting import figures, survey
from hebbtrack.store.database import Database
from hebbtrack_workers.counting.layout import Layout, Line, Zone
from hebbtrack_workers.hosting.messages import Record
from hebbtrack_workers.results import PATH_POINT, PathPiece
from tests.support.records import ended, started

DOOR = Line("door", (0.5, 0.0), (0.5, 1.0))
TILL = Zone("till", ((0.6, 0.4), (0.9, 0.4), (0.9, 0.9), (0.6, 0.9)), 4.0)
WIDTH, HEIGHT = 0.04, 0.15

Points = NDArray[np.void]


def points_at(times: Iterable[float], feet: NDArray[np.float64], first_frame: int = 1) -> Points:
    """The ground is ten metres across."""
    points = np.zeros(len(feet), PATH_POINT)
    points["time"], points["frame"], points["world"] = list(times), first_frame + np.arange(len(feet)), 10 * feet
    points["box"] = np.column_stack([feet - (WIDTH / 2, HEIGHT), np.full((len(feet), 2), (WIDTH, HEIGHT))])
    return points


def crossing(track: str, time: float, camera: str = "hall", xs: tuple[float, float] = (0.2, 0.95)) -> list[Record]:
    """A whole visit of 7.5 s. By default it is on `DOOR` after 3 s, and in `TILL` from 4 s to 7 s."""
    start = started(track, time, camera)
    feet = np.column_stack([np.linspace(*xs, 76), np.full(76, 0.6)])
    return [start, ended(start, 7.5), PathPiece(track, time, points_at(time + np.arange(76) / 10, feet))]


def stored_paths(connection: sa.Connection, camera: str) -> dict[int, Points]:
    numbers = connection.scalars(sa.select(tables.tracks.c.number).filter_by(camera=camera)).all()
    return {number: paths.points_after(connection, number, -1, 2**31) for number in numbers}


def draw(database: Database, layouts: Mapping[str, Layout]) -> None:
    shapes = {camera: {figures.HEAT, *map(figures.shape_of, layout.shapes)} for camera, layout in layouts.items()}
    with database.transaction() as connection:
        figures.redraw(connection, shapes)


def survey_all(database: Database, camera: str) -> int:
    """Returns how many steps it took."""
    steps = 0
    with database.transaction() as connection:
        while found := survey.of_queue(connection, camera) or survey.of_backlog(connection, camera):
            found.record(connection)
            steps += 1
    return steps
