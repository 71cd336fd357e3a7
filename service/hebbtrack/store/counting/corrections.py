"""Taking a track back out of the tallies, or changing what they say of it."""

from collections.abc import Iterable

import numpy as np
import sqlalchemy as sa

from hebbtrack.store import paths
from hebbtrack.store.counting import figures, findings, survey, tallies, visits, warmth
from hebbtrack.store.counting.figures import FOREVER_MS, HEAT, Figure
from hebbtrack.store.counting.visits import AT_THE_START, NOT_BEGUN, Visit
from hebbtrack.store.counting.walks import Walks
from hebbtrack.store.packing import TIME_MS
from hebbtrack.store.tables import bookmarks, uncounted


def withdraw(connection: sa.Connection, tracks: Iterable[int], *, keep_counts: bool = False) -> None:
    """Their paths must still be there. With `keep_counts`, their marks stay as nobody's.

    Their heat goes in any case: that of a quiet hour would draw the very path.
    """
    rewritten: set[int] = set()
    for visit in visits.numbered(connection, tracks):
        begun = visits.bookmarks_of(connection, [visit]).get(visit.number, {})
        for figure in figures.of_camera(connection, visit.camera):
            through_ms = begun.get(figure.number, AT_THE_START).through_ms if visit.is_owed_to(figure) else FOREVER_MS
            if keep_counts and figure.shape != HEAT:
                _finish(connection, figure, visit)
            elif through_ms == NOT_BEGUN:
                continue
            if figure.shape == HEAT:
                rewritten.update(_cool(connection, figure, visit, through_ms))
            else:
                rewritten |= tallies.disown(connection, figure, visit.number, visit.span_ms, keep=keep_counts)
        if begun:
            connection.execute(sa.delete(bookmarks).where(bookmarks.c.track == visit.number))
    tallies.scrub(connection, rewritten)


def count_again(connection: sa.Connection, track: int) -> None:
    """Call it before the path of a track that has ended is changed."""
    withdraw(connection, [track])
    (visit,) = visits.numbered(connection, [track])
    row = {"track": track, "version": (visit.version or 0) + 1}
    connection.execute(sa.insert(uncounted).prefix_with("OR REPLACE"), row)


def relabel(connection: sa.Connection, track: int) -> None:
    """Call it when an open track has a new label. Only a long one has any marks in the tallies yet."""
    (visit,) = visits.numbered(connection, [track])
    begun = visits.bookmarks_of(connection, [visit]).get(track, {})
    for figure in figures.of_camera(connection, visit.camera):
        if figure.number in begun and figure.shape != HEAT:
            tallies.relabel(connection, figure, track, visit.span_ms, visit.label)


def _finish(connection: sa.Connection, figure: Figure, visit: Visit) -> None:
    if not visit.is_owed_to(figure):
        return
    while stretch := survey.next_stretch(connection, [figure], visit, visits.bookmarks_of(connection, [visit])):
        stretch.record(connection)
    (rest,) = survey.to_the_ends(
        connection, [figure], [visit], visits.bookmarks_of(connection, [visit]), Visit.is_owed_to
    )
    findings.record(connection, rest)


def _cool(connection: sa.Connection, figure: Figure, visit: Visit, through_ms: int) -> set[int]:
    """Returns the places that were rewritten."""
    places, last_ms = set[int](), NOT_BEGUN
    for rows in paths.stretches(connection, visit.number, NOT_BEGUN):
        counted = rows[rows[:, TIME_MS] <= through_ms]
        if not len(counted):
            break
        for hour_ms, grid in warmth.footprints(Walks([visit], counted, [len(counted)]), np.array([last_ms])).by_hour():
            tallies.add_heat(connection, figure, hour_ms, -grid)
            places.add(figure.place(hour_ms))
        last_ms = int(counted[-1, TIME_MS])
    return places
