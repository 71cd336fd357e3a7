"""The next batch of a camera's paths that is owed to its figures. It is measured by a reader, and then written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa

from hebbtrack.store import paths
from hebbtrack.store.counting import figures, findings, visits, walks
from hebbtrack.store.counting.figures import Figure
from hebbtrack.store.counting.findings import Findings
from hebbtrack.store.counting.visits import Bookmarks, Visit
from hebbtrack.store.counting.walks import LONG_MS, Leg, Walks
from hebbtrack.store.packing import TIME_MS
from hebbtrack.store.tables import uncounted

# Several times as far back as a piece of path can reach.
SETTLED_MS = 60_000
# For one commit, which holds the cameras' records up for some milliseconds.
STEP_VISITS, STEP_MS = 1000, 10_000_000

Owes = Callable[[Visit, Figure], bool]


@dataclass(frozen=True, slots=True)
class Survey:
    visits: list[Visit]
    findings: list[Findings]
    dequeued: list[int] = field(default_factory=list)
    backlogs_ms: dict[Figure, int] = field(default_factory=dict)

    def record(self, connection: sa.Connection) -> None:
        """Does nothing if a track was erased, merged or changed since it was read. The next survey starts afresh."""
        versions = {visit.number: (visit.version, visit.label) for visit in self.visits}
        if versions != {visit.number: (visit.version, visit.label) for visit in visits.numbered(connection, versions)}:
            return
        for found in self.findings:
            findings.record(connection, found)
        connection.execute(sa.delete(uncounted).where(uncounted.c.track.in_(self.dequeued)))
        for figure, backlog_ms in self.backlogs_ms.items():
            figures.shorten_backlog(connection, figure, backlog_ms)


def of_queue(connection: sa.Connection, camera: str) -> Survey | None:
    """Of the tracks that have ended lately, and the settled parts of long ones. None if there is nothing to do."""
    drawn = figures.of_camera(connection, camera)
    queued = [visit for visit in visits.under_way(connection, camera) if visit.version is not None]
    ended = _first_step([visit for visit in queued if not visit.running])
    bookmarks = visits.bookmarks_of(connection, queued)
    for visit in (*ended, *(visit for visit in queued if visit.running)):
        if survey := next_stretch(connection, drawn, visit, bookmarks):
            return survey
    if not ended:
        return None
    # One that is older than a figure passes into its backlog.
    found = to_the_ends(
        connection, drawn, ended, bookmarks, lambda visit, figure: visit.started_ms >= figure.backlog_ms
    )
    return Survey(ended, found, dequeued=[visit.number for visit in ended])


def of_backlog(connection: sa.Connection, camera: str) -> Survey | None:
    """Newest first, so that the last days can be asked about soonest."""
    behind = [figure for figure in figures.of_camera(connection, camera) if figure.backlog_ms]
    if not behind:
        return None
    last_ms = max(figure.backlog_ms for figure in behind) - 1
    step = _first_step(visits.started(connection, camera, 0, last_ms, STEP_VISITS))
    first_ms = step[-1].started_ms if step else 0
    owed = [visit for visit in visits.started(connection, camera, first_ms, last_ms) if visit.version is None]
    bookmarks = visits.bookmarks_of(connection, owed)
    for visit in owed:
        if visit.duration_ms > LONG_MS:
            waiting = [figure for figure in behind if visit.is_owed_to(figure)]
            if survey := next_stretch(connection, waiting, visit, bookmarks):
                return survey
    reached = {figure: first_ms for figure in behind if figure.backlog_ms > first_ms}
    return Survey(owed, to_the_ends(connection, list(reached), owed, bookmarks, Visit.is_owed_to), backlogs_ms=reached)


def next_stretch(
    connection: sa.Connection, drawn: Sequence[Figure], visit: Visit, bookmarks: Bookmarks
) -> Survey | None:
    """None if what is left of the path is short enough to be read at once."""
    if not drawn or (leg := walks.leg_for(visit, drawn, bookmarks)).length_ms <= LONG_MS:
        return None
    rows, is_last = paths.stretch_after(connection, visit.number, leg.after_ms, paths.STRETCH_POINTS)
    if len(rows) and (visit.running or is_last):
        rows = rows[rows[:, TIME_MS] <= rows[-1, TIME_MS] - SETTLED_MS]
    if not len(rows):
        return None
    stretch = Walks([visit], rows, [len(rows)])
    return Survey(
        [visit], [findings.measure(one, stretch, {visit.number}, bookmarks, to_the_end=False) for one in drawn]
    )


def to_the_ends(
    connection: sa.Connection, drawn: Sequence[Figure], owed: Sequence[Visit], bookmarks: Bookmarks, owes: Owes
) -> list[Findings]:
    """One for each figure. Each path is read once, however many figures there are."""
    numbers = [{visit.number for visit in owed if owes(visit, figure)} for figure in drawn]
    wanted = set().union(*numbers)
    legs: list[Leg] = [walks.leg_for(visit, drawn, bookmarks) for visit in owed if visit.number in wanted]
    parts: list[list[Findings]] = [[] for _ in drawn]
    for batch in walks.batches(legs):
        read = walks.read(connection, batch)
        for figure, its, found in zip(drawn, numbers, parts, strict=True):
            if any(visit.number in its for visit in read.visits):
                found.append(findings.measure(figure, read, its, bookmarks, to_the_end=True))
    return [findings.together(figure, found) for figure, found in zip(drawn, parts, strict=True)]


def _first_step(candidates: Sequence[Visit]) -> list[Visit]:
    step: list[Visit] = []
    length_ms = 0
    for visit in candidates[:STEP_VISITS]:
        step.append(visit)
        length_ms += min(visit.duration_ms, LONG_MS)
        if length_ms >= STEP_MS:
            break
    return step
