import asyncio
import json
import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import sqlalchemy as sa

from hebbtrack.store import identities, paths, retention, tables, tracks, writer
from hebbtrack.store.database import Database
from hebbtrack.store.transaction import Transaction
from hebbtrack.store.writer import Writer
from hebbtrack_workers.hosting.messages import Delivery, Thumbnail
from hebbtrack_workers.results import Event, EventType, TrackState
from tests.support.records import NOON, bytes_on_disk, commit, ended, logged, matched, merged, started, store, walk

FIRST, PIECE, AGAIN, OTHER = (started(name) for name in ("anna-1", "anna-2", "anna-3", "bert"))
ANNA = FIRST.identity
SWAP = Event(EventType.TRACK_REVISED, NOON, "hall", "bert", "who-bert", state=TrackState.MOVING, swapped_with="anna-3")


def erase(database: Database, identity: str) -> frozenset[str]:
    return commit(database, lambda transaction: transaction.erase(identity))


def stored_tracks(database: Database) -> list[str]:
    with database.transaction() as connection:
        return sorted(track.id for track in tracks.search(connection, tracks.TrackFilter(), None, 100))


def test_every_visit_and_alias_goes_and_others_events_lose_only_the_ids(database, tmp_path):
    first = [FIRST, PIECE, walk("anna-2", range(9)), merged("anna-2", "anna-1"), ended(FIRST, 3)]
    mistaken = [OTHER, matched(OTHER, ANNA), matched(OTHER, "who-bert", ANNA), SWAP, Thumbnail("bert", b"bert")]
    again = [replace(AGAIN, camera="yard"), matched(AGAIN, ANNA), walk("anna-3", range(9))]
    store(database, [*first, *again, Thumbnail("anna-3", b"anna's picture"), *mistaken])
    before = logged(database)

    assert erase(database, "who-anna-3") == {ANNA, "who-anna-2", "who-anna-3"}

    log = logged(database)
    assert log[:6] == [{"seq": seq, "type": "redacted"} for seq in range(1, 7)]
    del before[7]["identity"], before[8]["previous"], before[9]["swapped_with"]
    assert log[6:10] == before[6:]
    assert [(event["type"], event.get("camera"), event.get("identity")) for event in log[10:]] == [
        ("redacted", None, None),  # the end of the running track
        ("identity.deleted", "hall", ANNA),
        ("identity.deleted", "yard", ANNA),
    ]
    assert stored_tracks(database) == ["bert"]
    with database.transaction() as connection:
        assert tracks.thumbnail(connection, tracks.get(connection, "bert").number) == b"bert"
        for table in (tables.path_chunks, tables.path_pieces):
            assert connection.execute(sa.select(table)).all() == []
        assert identities.resolve(connection, "who-anna-2") == "who-anna-2"
        assert set(connection.scalars(sa.select(tables.mentions.c.seq))) == {7, 8, 9, 10}
    assert database.empty_journal()
    assert bytes_on_disk(tmp_path / "hebbtrack.db").count(b"anna") == 2  # in each identity.deleted
    assert erase(database, ANNA) == frozenset()


def test_no_stale_copy_of_a_path_or_picture_stays_in_the_pages_of_a_busy_store(database, tmp_path, monkeypatch):
    """With this seed, SQLite 3.40 leaves one if it is trusted with `secure_delete` alone."""
    monkeypatch.setattr(paths, "MAX_PIECES", 2)
    dice, noise = random.Random(8), np.random.default_rng(1)
    starts = [started(f"{n:016x}") for n in range(150)]
    traces = {start.identity: set() for start in starts}
    frames = dict.fromkeys(starts, 0)

    def trace(data: bytes) -> set[int]:
        samples = (data[at : at + 8] for at in range(0, len(data), 100))
        return {int.from_bytes(sample, "little") for sample in samples if len(set(sample)) == 8}

    with database.transaction() as connection:
        transaction = Transaction(connection)
        transaction.deliver(Delivery(1, 1, tuple(starts)))
        for step in range(1000):
            start = dice.choice(starts[step // 7 : step // 7 + 8])
            piece = walk(start.track, range(frames[start], frames[start] + dice.randrange(5, 60)))
            piece.points["box"] = noise.random((len(piece.points), 4))
            frames[start] += len(piece.points)
            jpeg = dice.randbytes(dice.randrange(500, 5000))
            transaction.deliver(Delivery(step + 2, 1, (piece, Thumbnail(start.track, jpeg))))
            transaction.finish()
            chunks = sa.select(tables.path_chunks.c.points).filter_by(track=starts.index(start) + 1)
            traces[start.identity].update(trace(jpeg), *map(trace, connection.scalars(chunks)))
            traces[start.identity].update(*(trace(box.tobytes()) for box in piece.points["box"][::5]))

    def traces_in(data: bytes) -> set[int]:
        wanted = set().union(*map(traces.get, gone))
        return wanted.intersection(np.ndarray(len(data) - 7, "<u8", data, strides=1).tolist())

    gone = list(traces)[::2]
    assert len(traces_in(bytes_on_disk(tmp_path / "hebbtrack.db"))) > 1000
    commit(database, lambda transaction: [transaction.erase(identity) for identity in gone])
    assert database.empty_journal()
    with database.transaction() as connection:
        others_paths = b"".join(connection.scalars(sa.select(tables.path_chunks.c.points)))  # their times are alike
    assert traces_in(bytes_on_disk(tmp_path / "hebbtrack.db")) <= traces_in(others_paths)


@pytest.mark.parametrize("trimmed", [0, 25])
def test_no_stale_copy_of_an_event_stays_in_the_pages_of_the_log(database, tmp_path, trimmed):
    starts = [started(f"track-{n}") for n in range(80)]
    store(database, [*starts, *(ended(start, 1) for start in starts)])
    commit(database, lambda transaction: retention.trim(transaction.connection, trimmed))
    for start in starts[::3]:
        erase(database, start.identity)
        assert database.empty_journal()
        assert f'"track":"{start.track}"'.encode() not in bytes_on_disk(tmp_path / "hebbtrack.db")


def test_the_work_does_not_grow_with_the_log(database):
    def steps_to_erase_one_among(first: int, count: int) -> int:
        starts = [started(str(n)) for n in range(first, first + count)]
        visits = [
            (start, walk(start.track, range(3)), Thumbnail(start.track, b"x"), ended(start, 1)) for start in starts
        ]
        store(database, [record for visit in visits for record in visit], epoch=count)
        steps = []
        with database.transaction() as connection:
            connection.connection.set_progress_handler(lambda: steps.append(1), 10)
            Transaction(connection).erase(starts[count // 2].identity)
            connection.connection.set_progress_handler(None, 0)
        return len(steps)

    assert 1.05 * steps_to_erase_one_among(0, 150) > steps_to_erase_one_among(150, 300) > 0


def written(database: Database, *groups: list) -> list[dict]:
    """What a real writer publishes. Each group is one commit, of records and of identities to erase."""
    published, epochs = [], iter(range(10, 100))

    def change(item):
        if isinstance(item, str):
            return partial(Transaction.erase, identity_id=item)
        return partial(Transaction.deliver, delivery=Delivery(next(epochs), 1, (item,)))

    async def write() -> None:
        one_writer = Writer(database, published.extend)
        for group in groups:
            await asyncio.gather(*(one_writer.write(change(item)) for item in group))
        await one_writer.close()

    asyncio.run(write())
    return [json.loads(entry.json) for _, entry in published]


def test_events_that_share_the_erasures_commit_are_published_redacted(database):
    published = written(database, [FIRST, ANNA, ended(FIRST, 1)])
    assert [event["type"] for event in published] == ["redacted", "redacted", "identity.deleted"]
    assert published == logged(database)


@pytest.mark.parametrize(
    ("late", "survivors"),
    [
        pytest.param([walk("anna-1", range(5)), Thumbnail("anna-1", b"x"), ended(FIRST, 1)], ["bert"], id="their own"),
        pytest.param([replace(SWAP, swapped_with="anna-1")], ["bert"], id="another's that names them"),
        pytest.param([AGAIN, matched(AGAIN, ANNA), ended(AGAIN, 1)], ["bert"], id="a new track is recognised"),
        pytest.param([PIECE, merged("anna-2", "anna-1")], ["bert"], id="a new track is merged into theirs"),
        pytest.param([replace(AGAIN, identity=ANNA), ended(AGAIN, 1)], ["bert"], id="a new track has their id"),
        pytest.param([merged("anna-1", "bert"), started("carl")], ["bert", "carl"], id="theirs is merged away"),
    ],
)
def test_records_that_were_on_their_way_bring_nothing_back(database, late, survivors):
    written(database, [FIRST, OTHER], [ANNA], *([record] for record in late))
    assert stored_tracks(database) == survivors
    assert "anna" not in json.dumps([event for event in logged(database) if event["type"] != "identity.deleted"])
    with database.transaction() as connection:
        for table in (
            tables.aliases,
            tables.identity_aliases,
            tables.path_chunks,
            tables.path_pieces,
            tables.thumbnails,
        ):
            assert connection.execute(sa.select(table)).all() == []


def test_only_the_newest_erased_ids_are_held_in_memory(database, monkeypatch):
    monkeypatch.setattr(writer, "MAX_ERASED_IDS", 2)
    a, b, c = map(started, "abc")
    published = written(database, [a, b, c], ["who-a"], ["who-b"], ["who-c"], [ended(one, 1) for one in (a, b, c)])
    assert [event["track"] for event in published if event["type"] == "track.ended"] == ["a"]
