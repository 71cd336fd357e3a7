"""`DELETE /v1/identities/{id}` on a running service."""

import asyncio
import io
import sqlite3
from asyncio.subprocess import PIPE
from contextlib import closing

from hebbtrack.store.writer import Writer
from hebbtrack.supervision.link import Link
from hebbtrack_workers.hosting import wire
from hebbtrack_workers.hosting.messages import Delivery, Erase, Thumbnail
from tests.support.records import bytes_on_disk, ended, matched, started, store
from tests.support.service import eventually, serving


def test_someone_in_view_is_gone_from_every_answer_the_stream_and_the_files(tmp_path):
    path = tmp_path / "data/hebbtrack.db"
    with serving(tmp_path, "sim://plaza") as served, served.stream("since=0") as stream:
        start = stream.until("track.started")
        eventually(lambda: served.items(f"/v1/tracks/{start['track']}/path"))
        track = eventually(lambda: (shown := served.get(f"/v1/tracks/{start['track']}"))["thumbnail_url"] and shown)
        jpeg = served.http.get(track["thumbnail_url"]).raise_for_status().content
        traces = [track["id"].encode(), start["track"].encode(), jpeg[-100:-80], jpeg[-300:-280]]
        assert sum(trace in bytes_on_disk(path) for trace in traces) >= 3  # the end of a page may split one

        assert served.http.delete(f"/v1/identities/{start['identity']}").status_code == 204

        assert not any(trace in bytes_on_disk(path) for trace in traces)
        deleted = stream.until("identity.deleted")
        assert deleted["camera"] == "plaza"
        for gone in (f"/v1/identities/{start['identity']}", f"/v1/tracks/{track['id']}/path", track["thumbnail_url"]):
            assert served.http.get(gone).status_code == 404
        assert served.http.delete(f"/v1/identities/{start['identity']}").status_code == 404
        with served.stream("since=0") as replay:
            replay.until("identity.deleted")
        assert replay.events == served.items("/v1/events")[: deleted["seq"]]
        assert replay.events[start["seq"] - 1] == {"seq": start["seq"], "type": "redacted"}

        stream.seen.clear()
        stream.until("track.started")
        served.stop()
        stream.until_closed()
    assert track["id"] not in str(stream.seen)
    assert not any(trace in bytes_on_disk(path) for trace in traces)


def test_a_host_is_told_to_forget_a_track_that_the_store_found_to_be_of_someone_erased(database):
    """The host took the match back before it heard of the erasure, so it still has the track, as someone else."""
    first, again = started("first"), started("again")
    store(database, [first, ended(first, 1)])
    late = Delivery(2, 1, (again, matched(again, first.identity), matched(again, again.identity, first.identity)))

    async def hear() -> list:
        writer = Writer(database, lambda _: None)
        await writer.write(lambda transaction: transaction.erase(first.identity))
        link = Link(echo := await asyncio.create_subprocess_exec("cat", stdin=PIPE, stdout=PIPE), writer)
        link._receive(late)
        await link._storing
        commands, _ = await echo.communicate(b"")
        await writer.close()
        return list(wire.read(io.BytesIO(commands)))

    assert Erase(frozenset({first.identity, again.identity})) in asyncio.run(hear())


def test_a_long_read_delays_the_cleaning_of_the_files_and_the_answer_says_so(database, tmp_path):
    path = tmp_path / "hebbtrack.db"
    store(database, [start := started("a"), Thumbnail("a", b"a face"), ended(start, 1)])
    database.close()
    with serving(tmp_path, "--data-dir", tmp_path) as served:
        with closing(sqlite3.connect(path, isolation_level=None)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM log").fetchall()
            assert served.http.delete("/v1/identities/who-a").status_code == 202
            assert served.items("/v1/tracks") == []
        eventually(lambda: b"a face" not in bytes_on_disk(path))
