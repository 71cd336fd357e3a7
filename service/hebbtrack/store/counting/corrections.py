"""Taking a track back out of the tallies."""

import numpy as np
import sqlalchemy as sa

from hebbtrack.store import paths
from hebbtrack.store.counting import figures, findings, survey, tallies, visits, warmth
from hebbtrack.store.counting.figures import FOREVER_MS, HEAT, Figure
from hebbtrack.store.counting.visits import AT_THE_START, NOT_BEGUN, Visit
from hebbtrack.store.counting.walks import Walks
from hebbtrack.store.packing import TIME_MS
from hebbtrack.store.tables import bookmarks, uncounted


def withdraw(connection: sa.Connection, track: int, *, keep_counts: bool = False) -> None:
    """Its path must still be there. With `keep_counts`, its marks stay as nobody's.

    Its heat goes in any case: that of a quiet hour would draw the very path.
    """
    (visit,) = visits.numbered(connection, [track])
    drawn = figures.of_camera(connection, visit.camera)
    begun = visits.bookmarks_of(connection, [visit]).get(track, {})
    for figure in drawn:
        through_ms = begun.get(figure.number, AT_THE_START).through_ms if visit.is_owed_to(figure) else FOREVER_MS
        if figure.shape == HEAT:
            _cool(connection, figure, visit, through_ms)
        elif keep_counts:
            _finish(connection, figure, visit)
            tallies.disown(connection, figure, track, visit.span_ms, keep=True)
        elif through_ms != NOT_BEGUN:
            tallies.disown(connection, figure, track, visit.span_ms, keep=False)
    if begun:
        connection.execute(sa.delete(bookmarks).where(bookmarks.c.track == track))


def count_again(connection: sa.Connection, track: int) -> None:
    """Call it before the path of a track that has ended is changed."""
    withdraw(connection, track)
    (visit,) = visits.numbered(connection, [track])
    row = {"track": track, "version": (visit.version or 0) + 1}
    connection.execute(sa.insert(uncounted).prefix_with("OR REPLACE"), row)


def _finish(connection: sa.Connection, figure: Figure, visit: Visit) -> None:
    if not visit.is_owed_to(figure):
        return
    while stretch := survey.next_stretch(connection, [figure], visit, visits.bookmarks_of(connection, [visit])):
        stretch.record(connection)
    (rest,) = survey.to_the_ends(
        connection, [figure], [visit], visits.bookmarks_of(connection, [visit]), Visit.is_owed_to
    )
    findings.record(connection, rest)


def _cool(connection: sa.Connection, figure: Figure, visit: Visit, through_ms: int) -> None:
    if through_ms == NOT_BEGUN:
        return
    last_ms = NOT_BEGUN
    for rows in paths.stretches(connection, visit.number, NOT_BEGUN):
        counted = rows[rows[:, TIME_MS] <= through_ms]
        if not len(counted):
            return
        for hour_ms, grid in warmth.footprints(Walks([visit], counted, [len(counted)]), np.array([last_ms])).by_hour():
            tallies.add_heat(connection, figure, hour_ms, -grid)
            tallies.scrub(connection, figure.place(hour_ms))
        last_ms = int(counted[-1, TIME_MS])
