"""What a search asks of a track, as SQL."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from hebbtrack.store.labels import Wanted
from hebbtrack.store.tables import COUNTED_VISITS, is_open, path_pieces, tracks
from hebbtrack_workers.results import TrackState

Condition = sa.ColumnElement[bool]

# Asking a track itself whether it is open, or for its state, would read its row, where an index has all the rest.
_OPEN = sa.select(tracks.c.number).where(is_open).correlate(None)
_OTHER = tracks.alias("other")


class Place(NamedTuple):
    """Where a track stands in a listing, which runs from the greatest to the least."""

    started_ms: int
    number: int


class Numbers:
    """Some tracks. SQLite looks one up in a string of flags at once, where it would first have to sort a list."""

    def __init__(self, numbers: NDArray[np.int64]) -> None:
        self._first = int(numbers.min()) if len(numbers) else 0
        self._flags = np.zeros(int(numbers.max(initial=0)) - self._first + 1, np.bool_)
        self._flags[numbers - self._first] = True
        self.count = np.count_nonzero(self._flags)

    @cached_property
    def listing(self) -> str:
        """As a JSON array."""
        return json.dumps((np.flatnonzero(self._flags) + self._first).tolist())

    def hold(self, number: sa.ColumnElement[int]) -> Condition:
        flag = sa.func.substr(self._flags.tobytes(), number - self._first + 1, 1)
        return (number >= self._first) & (flag == b"\1")


@dataclass(frozen=True, slots=True)
class TrackFilter:
    cameras: tuple[str, ...] = ()
    identity: str | None = None
    states: tuple[TrackState, ...] = ()
    after_ms: int | None = None
    before_ms: int | None = None
    min_duration_ms: int | None = None
    min_visits: int | None = None
    """Of the track's identity."""
    first_of_identity: bool = False
    """Of the tracks of one identity that pass the other filters, keep only the earliest."""
    among: Numbers | None = None
    labels: Wanted = None


def place_of(source: sa.FromClause) -> sa.Tuple:
    return sa.tuple_(source.c.started_ms, source.c.number)


def duration_of(source: sa.FromClause) -> sa.Label[int]:
    """With what an open track's loose pieces add."""
    end_ms = sa.select(sa.func.max(path_pieces.c.end_ms)).where(path_pieces.c.track == source.c.number)
    so_far_ms = sa.func.coalesce(end_ms.correlate(source).scalar_subquery(), 0) - source.c.started_ms
    return sa.func.max(source.c.duration_ms, so_far_ms).label("duration_ms")


def passes(source: sa.FromClause, wanted: TrackFilter, *more: Condition) -> Condition:
    """The filters of one visit, then `more`, in that order. Wrapped so, they cannot sway SQLite's choice of index."""
    return sa.case((sa.and_(sa.true(), *_of_one_visit(source, wanted), *more), True), else_=False)


def is_first_visit(wanted: TrackFilter) -> Condition:
    """Of those that pass the filters."""
    earlier = _OTHER.c.identity == tracks.c.identity, place_of(_OTHER) < place_of(tracks), passes(_OTHER, wanted)
    # Looking backwards finds one at once, where `after` would turn down all the oldest.
    latest = sa.select(_OTHER.c.number).where(*earlier).order_by(_OTHER.c.started_ms.desc()).limit(1)
    return (tracks.c.visits == 1) | latest.scalar_subquery().is_(None)


def has_enough_visits(identity: sa.ColumnElement[str], wanted: TrackFilter) -> Condition:
    """The part of `min_visits` that the column `visits` cannot answer."""
    if wanted.min_visits is None or wanted.min_visits <= COUNTED_VISITS:
        return sa.true()
    return sa.select(sa.func.count()).where(_OTHER.c.identity == identity).scalar_subquery() >= wanted.min_visits


def _of_one_visit(source: sa.FromClause, wanted: TrackFilter) -> Iterator[Condition]:
    """The cheapest first."""
    track = source.c
    if wanted.labels is not None:
        yield track.label.in_(wanted.labels)
    if wanted.min_duration_ms is not None:
        has_become_so = track.number.in_(_OPEN.where(duration_of(tracks) >= wanted.min_duration_ms))
        yield (track.duration_ms >= wanted.min_duration_ms) | has_become_so
    if wanted.min_visits is not None:
        yield track.visits >= min(wanted.min_visits, COUNTED_VISITS)
    if wanted.before_ms is not None:
        yield track.started_ms <= wanted.before_ms
    if wanted.after_ms is not None:
        yield (track.started_ms + track.duration_ms >= wanted.after_ms) | track.number.in_(_OPEN)
    if wanted.among is not None:
        yield wanted.among.hold(track.number)
    if wanted.cameras:
        yield track.camera.in_(wanted.cameras)
    if wanted.identity is not None:
        yield track.identity == wanted.identity
    if TrackState.ENDED in wanted.states:
        yield track.number.not_in(_OPEN.where(tracks.c.state.not_in(wanted.states)))
    elif wanted.states:
        yield track.number.in_(_OPEN.where(tracks.c.state.in_(wanted.states)))
