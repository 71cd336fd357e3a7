"""Half a year of made-up tracks, inserted in bulk, with the oddities that make a search slow."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from hebbtrack.store import tables
from hebbtrack.store.database import Database
from hebbtrack_workers.results import EndReason, TrackState

DAY_MS = 86_400_000
BEGIN_MS = 1_767_225_600_000  # 2026-01-01
END_MS = BEGIN_MS + 180 * DAY_MS
RETURNING = 0.15  # of all visits
REGULARS, REGULARS_SHARE = 20, 0.02  # a thousand visits each, among a million
VERY_LONG_DAYS = (1, 2, 7, 30, 90)
OPEN_AGES_MS = (*range(1000, 30_000, 1000), 60 * DAY_MS)


class Site(NamedTuple):
    """What one camera sees."""

    share: float
    median_s: float
    longest_s: float


CAMERAS = {
    "door": Site(0.45, 5, 20),
    "hall": Site(0.25, 12, 600),
    "yard": Site(0.15, 20, 3600),
    "street": Site(0.1, 6, 60),
    "car-park": Site(0.0499, 120, 86_400),
    "attic": Site(0.0001, 10, 100),
}


class Visit(NamedTuple):
    number: int
    id: str
    camera: str
    identity: str
    started_ms: int
    duration_ms: int


def fill(database: Database, count: int) -> list[Visit]:
    """With `count` ended tracks. Each has a thumbnail of one byte, and each return has left an alias."""
    visits = list(_visits(count))
    counts = Counter(visit.identity for visit in visits)
    ending = TrackState.ENDED.value, EndReason.LEFT.value, None
    rows = [(*visit, min(counts[visit.identity], tables.COUNTED_VISITS), *ending) for visit in visits]
    with database.transaction() as connection:
        for index in tables.tracks.indexes:
            index.drop(connection)
        insert_tracks(connection, rows)
        for index in tables.tracks.indexes:
            index.create(connection)
        connection.exec_driver_sql("INSERT INTO thumbnails SELECT number, x'00' FROM tracks")
        connection.exec_driver_sql(
            "INSERT INTO identity_aliases SELECT 'was-' || id, number FROM tracks WHERE identity != 'who-' || id"
        )
    database.empty_journal()
    return visits


def add_open_tracks(database: Database, after_number: int) -> None:
    """Once the service runs, as it ends those that it finds open. No host owns them."""
    states = (TrackState.MOVING.value, TrackState.STOPPED.value)
    visits = (
        Visit(number, f"open-{number}", "car-park", f"who-open-{number}", END_MS - age_ms, age_ms)
        for number, age_ms in enumerate(OPEN_AGES_MS, after_number + 1)
    )
    with database.transaction() as connection:
        insert_tracks(connection, [(*visit, 1, states[visit.number % 2], None, 1) for visit in visits])


def insert_tracks(connection: sa.Connection, rows: Sequence[tuple[object, ...]]) -> None:
    columns = (*Visit._fields, "visits", "state", "reason", "epoch")
    statement = f"INSERT INTO tracks ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    connection.exec_driver_sql(statement, rows)


def _visits(count: int) -> Iterator[Visit]:
    dice = random.Random(0)
    cameras = dice.choices(list(CAMERAS), [site.share for site in CAMERAS.values()], k=count)
    very_long_ms = {dice.randrange(count // 2): days * DAY_MS for days in VERY_LONG_DAYS}
    identities: list[str] = []
    for n, camera in enumerate(cameras):
        track, site, luck = f"{dice.getrandbits(64):016x}", CAMERAS[camera], dice.random()
        if n > REGULARS and luck < REGULARS_SHARE:
            identities.append(identities[dice.randrange(REGULARS)])
        elif n and luck < RETURNING:
            identities.append(identities[-dice.randint(1, min(n, 100))])
        else:
            identities.append(f"who-{track}")
        duration_ms = round(1000 * min(site.median_s * dice.lognormvariate(0, 1), site.longest_s))
        if n in very_long_ms:
            camera, duration_ms = "car-park", very_long_ms[n]
        yield Visit(n + 1, track, camera, identities[-1], BEGIN_MS + (END_MS - BEGIN_MS) * n // count, duration_ms)
