import time
from dataclasses import replace

import pytest
import sqlalchemy as sa

from hebbtrack.schemas.times import to_ms
from hebbtrack.store import identities, log, retention, runs, tables, tracks
from hebbtrack.store.database import Database
from hebbtrack.store.retention import DAY_S, SteadyClock
from hebbtrack_workers.hosting.messages import Thumbnail
from hebbtrack_workers.results import Event, EventType
from tests.support.records import NOON, commit, ended, logged, matched, merged, started, store, walk
from tests.support.service import eventually, serving

WEEK_S = 7 * DAY_S


def trim(database: Database, now_s: float, keep_s: float = WEEK_S) -> int:
    """Returns how many batches it took."""
    with database.transaction() as connection:
        through_seq = retention.last_expired_seq(connection, now_s, keep_s)
    batches = 0
    while commit(database, lambda transaction: retention.trim(transaction.connection, through_seq)):
        batches += 1
    return batches


def row_counts(database: Database) -> dict[str, int]:
    """Of the tables that have any."""
    with database.transaction() as connection:
        counts = {name: len(connection.execute(table.select()).all()) for name, table in tables.metadata.tables.items()}
    return {name: count for name, count in counts.items() if count}


def visit(track: str, time_s: float) -> list:
    start = started(track, time_s)
    return [start, walk(track, range(20), time_s), Thumbnail(track, bytes(3000)), ended(start, 2)]


@pytest.mark.parametrize(
    ("ages_days", "trimmed"),
    [
        pytest.param([9, 8, 6, 1], 2, id="in order"),
        pytest.param([9, 6, 8, 1], 1, id="an old one behind a recent one"),
        pytest.param([1, 20_000, 20_000], 0, id="the clock fell back to 1972"),
        pytest.param([9, -400, -400, 8, 6], 4, id="the clock was a year ahead for a while"),
        pytest.param([9, -400, 6, 8], 1, id="and that may have been lately"),
        pytest.param([-400, -399], 0, id="the clock is a year behind now"),
        pytest.param([9, 8], 2, id="all"),
    ],
)
def test_only_the_old_end_of_the_log_goes_and_no_seq_comes_again(database, ages_days, trimmed):
    store(database, [Event(EventType.CAMERA_ONLINE, NOON - age * DAY_S, "hall") for age in ages_days])
    trim(database, NOON)
    with database.transaction() as connection:
        assert (log.first_seq(connection), log.last_seq(connection)) == (trimmed + 1, len(ages_days))
    store(database, [started("next")], epoch=2)
    assert [event["seq"] for event in logged(database)] == list(range(trimmed + 1, len(ages_days) + 2))


def test_a_retention_longer_than_the_calendar_keeps_everything(database):
    store(database, visit("a", NOON))
    assert trim(database, NOON, keep_s=float("inf")) == 0


def test_a_track_goes_with_its_end_and_in_the_end_nothing_is_left(database):
    old, piece, parked, back = started("old"), started("piece"), started("parked"), started("back", NOON + 5 * DAY_S)
    first_day = [old, piece, parked, walk("parked", range(9)), merged("piece", "old"), *visit("old", NOON)[1:]]
    store(database, [*first_day, back, matched(back, "who-old"), ended(replace(back, identity="who-old"), 2)])

    trim(database, NOON + 8 * DAY_S)
    with database.transaction() as connection:
        assert [track.id for track in tracks.search(connection, tracks.TrackFilter(), None, 9)] == ["back", "parked"]
        assert tracks.get(connection, "piece") is None
        assert identities.resolve(connection, "who-back") == "who-old"
        assert tracks.search(connection, tracks.TrackFilter(min_visits=2), None, 9) == []
    assert row_counts(database)["path_pieces"] == 1

    store(database, [ended(parked, 9 * DAY_S)], first_n=12)
    trim(database, NOON + 17 * DAY_S)
    assert row_counts(database) == {"log": 1, "deliveries": 1}


def test_redacted_events_go_with_the_rest(database):
    store(database, visit("a", NOON))
    commit(database, lambda transaction: transaction.erase("who-a"))
    trim(database, time.time() + 8 * DAY_S)
    assert row_counts(database) == {"log": 1, "deliveries": 1}


def test_a_long_log_and_a_long_path_go_in_batches(database, monkeypatch):
    monkeypatch.setattr(retention, "BATCH_EVENTS", 4)
    monkeypatch.setattr(retention, "BATCH_CHUNKS", 3)
    store(database, [start := started("a"), walk("a", range(10 * 256)), ended(start, 256)])
    assert trim(database, NOON + 8 * DAY_S) == 4
    store(database, [Event(EventType.CAMERA_ONLINE, NOON, "hall")] * 20, epoch=2)
    assert trim(database, NOON + 8 * DAY_S) == 5


def test_the_size_of_a_cameras_pictures_is_kept_while_any_of_its_tracks_may_be(database):
    store(database, [Event(EventType.CAMERA_ONLINE, NOON + n, "hall", width=n, height=1) for n in (1, 2, 3, 4)])
    with database.transaction() as connection:
        runs.trim(connection, to_ms(NOON + 3.5))
        assert connection.scalars(sa.select(tables.runs.c.width)).all() == [3, 4]


def test_the_file_stops_growing(database):
    pages = []
    for day in range(12):
        store(database, [record for n in range(20) for record in visit(f"{day}-{n}", NOON + day * DAY_S)], epoch=day)
        trim(database, NOON + day * DAY_S, keep_s=3.5 * DAY_S)
        with database.transaction() as connection:
            pages.append(connection.scalar(sa.text("PRAGMA page_count")))
    assert pages[-1] <= 1.05 * pages[6]
    assert pages[6] > 2 * pages[0]


def test_a_leap_of_the_clock_is_followed_backwards_at_once_and_forwards_after_a_day():
    clock, year_s = SteadyClock(), 365 * DAY_S
    assert clock.now(NOON, 0) == NOON
    assert clock.now(NOON + year_s + 60, 60) == NOON + 60
    assert clock.now(NOON + 125, 120) == NOON + 125
    assert clock.now(180, 180) == 180
    assert clock.now(NOON + 240, 240) == 240
    assert clock.now(NOON + 2 * DAY_S, 2 * DAY_S) == NOON + 2 * DAY_S


def test_the_service_trims_only_if_it_is_told_to(database, tmp_path):
    now_s = time.time()
    store(database, [*visit("ancient", 1000), *visit("recent", now_s - DAY_S)])
    with serving(tmp_path, "--data-dir", tmp_path) as served:
        assert len(served.items("/v1/tracks")) == 2
    assert len(logged(database)) == 4
    with serving(tmp_path, "--data-dir", tmp_path, HEBBTRACK_RETENTION_DAYS="7") as served:
        eventually(lambda: [track["id"] for track in served.items("/v1/tracks")] == ["recent"])
        assert [event["seq"] for event in served.items("/v1/events", since=2)] == [3, 4]
