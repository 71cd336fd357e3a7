"""Choosing where to look for a page of tracks.

SQLite would walk back in time until it has a page, which takes long when matches are rare. It cannot know when they
are. So the few tracks that are long, open, of a rare label or of one person are gone through apart, by indexes of
their own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import sqlalchemy as sa

from hebbtrack.store import identities
from hebbtrack.store.filters import Condition, Place, TrackFilter, has_enough_visits, is_first_visit, passes, place_of
from hebbtrack.store.prepared import listed
from hebbtrack.store.tables import COUNTED_VISITS, has_label, has_returned, is_open, tracks
from hebbtrack_workers.results import TrackState

# Sorting this many tracks takes about as long as finding a page of them among a million.
FEW = 10_000
# Those of people who came back are not sorted, but read off in groups, which is quicker.
FEW_RETURNS = 30_000
END = Place(2**62, 0)

# Hops from each camera to the next in an index, and reads nothing in between.
_CAMERAS = sa.text("""
    WITH RECURSIVE seen(camera) AS (
        SELECT min(camera) FROM tracks
        UNION ALL SELECT (SELECT min(camera) FROM tracks WHERE camera > seen.camera) FROM seen WHERE camera NOT NULL
    ) SELECT camera FROM seen WHERE camera NOT NULL
""")
_USUAL_MS = sa.text("""
    SELECT value, (SELECT duration_ms FROM tracks WHERE camera = value ORDER BY duration_ms DESC LIMIT 1 OFFSET :few)
    FROM json_each(:cameras)
""").bindparams(sa.bindparam("cameras", type_=sa.JSON))


class _Route(NamedTuple):
    """Some of the tracks, which one index leads to."""

    condition: Condition
    in_order: bool = False
    """That of a listing, for each camera, so SQLite stops once it has a page. Otherwise they must be few."""


def find_places(connection: sa.Connection, wanted: TrackFilter, below: Place | None, limit: int) -> list[Place]:
    """The greatest `limit` that lie below `below`, from the greatest down."""
    if wanted.identity is not None:
        wanted = replace(wanted, identity=identities.resolve(connection, wanted.identity))
    below = min(below or END, END if wanted.before_ms is None else Place(wanted.before_ms + 1, 0))
    if _goes_by_returns(connection, wanted):
        queries = [_first_visits_of_those_who_returned(wanted, below)]
    else:
        firsts = [is_first_visit(wanted)] if wanted.first_of_identity else []
        fits = passes(tracks, wanted, place_of(tracks) < below, *firsts, has_enough_visits(tracks.c.identity, wanted))
        queries = [_along(route).where(fits) for route in _routes(connection, wanted, below)]
    found = {Place(*row) for query in queries for row in connection.execute(query.limit(limit))}
    return sorted(found, reverse=True)[:limit]


def cameras_with_tracks(connection: sa.Connection) -> Sequence[str]:
    return connection.scalars(_CAMERAS).all()


def _routes(connection: sa.Connection, wanted: TrackFilter, below: Place) -> Iterator[_Route]:
    """Between them they lead to every track that is wanted."""
    if wanted.identity is not None:
        yield _Route(tracks.c.identity == wanted.identity)
    elif wanted.among is not None and wanted.among.count <= FEW:
        yield _Route(tracks.c.number.in_(listed("numbers").params(numbers=wanted.among.listing)))
    elif _wants_only_open(wanted):
        yield _Route(is_open)
    elif wanted.labels is not None and _are_few(connection, _labelled(wanted.labels), FEW):
        yield _Route(_labelled(wanted.labels))
    else:
        yield from _routes_by_camera(connection, wanted, below)


def _routes_by_camera(connection: sa.Connection, wanted: TrackFilter, below: Place) -> Iterator[_Route]:
    camera, duration_ms, least_ms = tracks.c.camera, tracks.c.duration_ms, wanted.min_duration_ms or 0
    cameras = wanted.cameras or cameras_with_tracks(connection)
    usual_ms = {name: ms for name, ms in _usual_durations(connection, cameras).items() if ms >= least_ms}
    if with_few := [name for name in cameras if name not in usual_ms]:
        yield _Route(camera.in_(with_few) & (duration_ms >= least_ms if least_ms else sa.true()))
    if least_ms or wanted.after_ms is not None:  # the indexes do not know how long an open track has lasted
        yield _Route(is_open)
    if not usual_ms:
        return
    with_many = camera.in_(list(usual_ms))
    walk = with_many & (place_of(tracks) < below)
    if wanted.after_ms is not None:
        # What began earlier than this and was still there is open or unusually long, so the walk can stop.
        reach_ms = max(usual_ms.values())
        walk &= tracks.c.started_ms >= wanted.after_ms - reach_ms
        yield _Route(with_many & (duration_ms > reach_ms))
    yield _Route(walk, in_order=True)


def _usual_durations(connection: sa.Connection, cameras: Sequence[str]) -> dict[str, int]:
    """For each camera that has more than a few tracks, the duration that only a few of them exceed."""
    rows = connection.execute(_USUAL_MS, {"cameras": list(cameras), "few": FEW // max(len(cameras), 1)})
    return {camera: duration_ms for camera, duration_ms in rows if duration_ms is not None}


def _along(route: _Route) -> sa.Select[int, int]:
    started_ms, number = tracks.c.started_ms, tracks.c.number
    order = started_ms if route.in_order else started_ms + 0  # a sum, for which no index has the order
    return sa.select(started_ms, number).where(route.condition).order_by(order.desc(), number.desc())


def _wants_only_open(wanted: TrackFilter) -> bool:
    return bool(wanted.states) and TrackState.ENDED not in wanted.states


def _goes_by_returns(connection: sa.Connection, wanted: TrackFilter) -> bool:
    least = wanted.min_visits or 0
    if least < 2 or not wanted.first_of_identity or _wants_only_open(wanted):
        return False
    return least > COUNTED_VISITS or _are_few(connection, _returns(least), FEW_RETURNS)


def _are_few(connection: sa.Connection, condition: Condition, few: int) -> bool:
    return connection.scalar(sa.select(tracks.c.number).where(condition).offset(few).limit(1)) is None


def _labelled(numbers: Sequence[int]) -> Condition:
    return has_label & tracks.c.label.in_(numbers)


def _returns(min_visits: int) -> Condition:
    return has_returned & tracks.c.visits.in_(range(min(min_visits, COUNTED_VISITS), COUNTED_VISITS + 1))


def _first_visits_of_those_who_returned(wanted: TrackFilter, below: Place) -> sa.Select[int, int]:
    # Beside min(), SQLite gives a plain column the value of the first row that has that minimum.
    firsts = (
        sa.select(sa.func.min(tracks.c.started_ms).label("started_ms"), tracks.c.number, tracks.c.identity)
        .where(_returns(wanted.min_visits or 0), passes(tracks, wanted))
        .group_by(tracks.c.visits, tracks.c.identity)
        .subquery()
    )
    place = firsts.c.started_ms, firsts.c.number
    query = sa.select(*place).where(place_of(firsts) < below, has_enough_visits(firsts.c.identity, wanted))
    return query.order_by(*map(sa.desc, place))
