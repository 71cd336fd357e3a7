import asyncio

import pytest
import sqlalchemy as sa

from hebbtrack.store import tables, tracks
from hebbtrack.store.database import StoreError
from hebbtrack.store.transaction import Transaction
from hebbtrack.store.writer import Writer
from hebbtrack_workers.hosting.messages import Delivery, Thumbnail
from tests.support.records import logged, merged, started, store, walk


def test_a_repeated_delivery_is_stored_once(database):
    a, b, c = map(started, "abc")
    store(database, [a, b])
    store(database, [a])
    store(database, [b, c], first_n=2)
    store(database, [started("d")], epoch=2)
    assert [(event["seq"], event["track"]) for event in logged(database)] == list(enumerate("abcd", 1))


def test_only_the_dead_hosts_tracks_are_interrupted_and_they_end_where_last_seen(database):
    store(database, [started("dead"), walk("dead", range(31))], epoch=1)
    store(database, [started("alive")], epoch=2)
    with database.transaction() as connection:
        transaction = Transaction(connection)
        transaction.interrupt(epoch=1)
        transaction.finish()
        assert [tracks.get(connection, track).state for track in ("dead", "alive")] == ["ended", "moving"]
    (last,) = logged(database)[2:]
    assert (last["track"], last["reason"], last["summary"]["duration_s"]) == ("dead", "interrupted", 3)


def test_a_merged_track_leaves_only_its_id_which_follows_later_merges(database):
    records = [*map(started, "abc"), walk("c", range(5)), Thumbnail("c", b"c"), merged("c", "b"), merged("b", "a")]
    store(database, [*records, started("d"), started("e")])
    with database.transaction() as connection:
        assert [tracks.get(connection, track).id for track in "abcde"] == list("aaade")
        assert [track.id for track in tracks.search(connection, tracks.TrackFilter(), None, 10)] == list("eda")
        for table in (tables.path_chunks, tables.path_pieces, tables.thumbnails):
            assert connection.execute(sa.select(table)).all() == []


def test_changes_that_come_together_share_a_commit_and_are_published_after_it(database):
    commits = []

    async def write_three() -> None:
        writer = Writer(database, lambda group: commits.append((len(group), len(logged(database)))))
        await asyncio.gather(*(writer.write(lambda t, track=track: t.append(started(track))) for track in "abc"))
        assert writer.commits == 1
        assert writer.commit_s > 0
        await writer.close()

    asyncio.run(write_three())
    assert commits == [(3, 3)]


def test_a_full_disk_publishes_nothing_and_leaves_no_hole_in_the_log(database):
    delivery = Delivery(1, 1, (started("a"), Thumbnail("a", bytes(100_000))))
    published = []

    def deliver_within(pages: int):
        def change(transaction: Transaction) -> None:
            transaction.connection.execute(sa.text(f"PRAGMA max_page_count = {pages}"))
            transaction.deliver(delivery)

        return change

    async def fill_then_free() -> None:
        writer = Writer(database, published.extend)
        with pytest.raises(StoreError, match="disk is full"):
            await writer.write(deliver_within(1))
        assert published == []
        await writer.write(deliver_within(10_000))
        assert writer.failure is None
        await writer.close()

    asyncio.run(fill_then_free())
    assert [entry.seq for _, entry in published] == [event["seq"] for event in logged(database)] == [1]
