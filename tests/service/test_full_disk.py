"""A disk that fills while the service runs."""

import asyncio
import os
import resource
import signal
import sqlite3
from contextlib import ExitStack, closing
from functools import partial

import pytest

from hebbtrack.hub import Hub
from hebbtrack.store.database import StoreError
from hebbtrack.store.transaction import Transaction
from hebbtrack.store.writer import Writer
from hebbtrack.supervision.gaps import GapNotes
from hebbtrack.supervision.keeper import Keeper
from hebbtrack.supervision.memories import Memories
from hebbtrack_workers.hosting.messages import RunCamera
from hebbtrack_workers.hosting.outbox import Outbox, Pauses
from hebbtrack_workers.setup import Setup
from hebbtrack_workers.sources.address import parse_address
from tests.support.disk import filled, linux_only, no_room_for, small_disk
from tests.support.records import ended, logged, started
from tests.support.service import PATIENCE_S, eventually, serving

pytestmark = linux_only


@pytest.mark.parametrize("kind", ["a full tmpfs", "a limit on the size of files"])
def test_the_service_is_not_ready_but_serves_reads_and_afterwards_nothing_is_missing(tmp_path, kind):
    (data := tmp_path / "data").mkdir()
    with ExitStack() as stack:
        if kind == "a full tmpfs":
            stack.enter_context(small_disk(data))
        served = stack.enter_context(serving(tmp_path, "sim://plaza"))
        stream = stack.enter_context(served.stream("since=0"))
        start = stream.until("track.started")

        with filled(data) if data.is_mount() else no_room_for(served.process.pid, beyond_bytes=4096):
            eventually(lambda: "the store takes no writes" in served.output.read_text())
            assert served.http.get("/readyz").status_code == 503
            # A small write can still fit where a larger one did not.
            names = (f"Square {n}" for n in range(2000))
            refused = next(
                n for n in names if served.http.patch("/v1/cameras/plaza", json={"name": n}).status_code == 503
            )
            assert served.get("/v1/cameras/plaza")["name"] != refused
            assert start in served.items("/v1/events")
            assert served.get(f"/v1/tracks/{start['track']}")["camera"] == "plaza"
            assert served.http.get("/readyz").status_code == 503

        eventually(lambda: served.http.get("/readyz").is_success)
        served.http.patch("/v1/cameras/plaza", json={"enabled": False}).raise_for_status()
        stream.until("camera.offline")
        assert stream.events == served.items("/v1/events")
        track = served.get(f"/v1/tracks/{start['track']}")
        path = served.items(f"/v1/tracks/{track['id']}/path")
        assert (path[0]["time"], path[-1]["time"]) == (track["started_at"], track["ended_at"])
        with closing(sqlite3.connect(data / "hebbtrack.db")) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_full_disk_is_noticed_though_nothing_is_being_written(tmp_path):
    (data := tmp_path / "data").mkdir()
    with small_disk(data), serving(tmp_path) as served:
        eventually(lambda: served.http.get("/readyz").is_success)
        with filled(data):
            assert served.http.get("/readyz").status_code == 503
        assert served.http.get("/readyz").is_success


def test_what_a_host_held_when_it_died_or_the_service_stopped_is_declared_once(tmp_path):
    def printed(text: str) -> int:
        return served.output.read_text().count(text)

    with serving(tmp_path, "sim://plaza") as served, served.stream() as stream:
        start, (host,) = stream.until("track.started"), served.hosts()
        with no_room_for(served.process.pid, beyond_bytes=4096):
            eventually(lambda: printed("ERROR the store takes no writes"))
            os.kill(host, signal.SIGKILL)
            eventually(lambda: printed("are lost"))
        assert start["time"] <= stream.until("log.gap")["time"] <= stream.until("camera.offline")["time"]

        stream.until("track.started")
        resource.prlimit(served.process.pid, resource.RLIMIT_FSIZE, (4096, 4096))
        eventually(lambda: printed("ERROR the store takes no writes") == 2)
        served.stop()
        assert printed("are lost") == 2
    for _ in range(2):
        with serving(tmp_path) as served:
            assert [gap["camera"] for gap in served.items("/v1/events", type="log.gap")] == ["plaza"] * 2


def test_a_host_that_dies_as_it_is_retired_has_its_tracks_ended_when_there_is_room(database, tmp_path):
    async def until(look) -> None:
        async with asyncio.timeout(PATIENCE_S):
            while not look():
                await asyncio.sleep(0.05)

    async def die_and_retire() -> None:
        writer = Writer(database, lambda _: None)
        keeper = Keeper(writer, Hub("log", 0), Memories(writer, []), GapNotes(tmp_path), lambda *_: None)
        keeper.run(RunCamera("plaza", parse_address("sim://plaza"), Setup()))
        await until(lambda: any(event["type"] == "track.started" for event in logged(database)))
        with no_room_for(pid=0, beyond_bytes=4096):
            keeper._link.kill()
            await until(lambda: keeper.statuses["plaza"].error and writer.failure)
            retiring = asyncio.create_task(keeper.retire())
            await asyncio.wait([retiring], timeout=0.5)
        await retiring
        await writer.close()

    asyncio.run(die_and_retire())
    kinds = [event["type"] for event in logged(database)]
    assert kinds.count("track.started") == kinds.count("track.ended") + kinds.count("track.merged")


def test_what_a_hosts_buffer_could_not_hold_meanwhile_is_declared(database):
    outbox, starts = Outbox(epoch=1, capacity=10, pauses=Pauses(0, 0, 0)), [started(str(n)) for n in range(20)]

    async def fill_then_free() -> None:
        writer = Writer(database, lambda _: None)

        async def deliver() -> None:
            (delivery,) = outbox.take()
            await writer.write(partial(Transaction.deliver, delivery=delivery))
            outbox.acknowledge(delivery.last_n)

        for start in starts:
            outbox.keep("hall", [start, ended(start, 1)])
            with no_room_for(pid=0, beyond_bytes=4096), pytest.raises(StoreError):
                await deliver()
        await deliver()
        await deliver()
        await writer.close()

    asyncio.run(fill_then_free())
    *kept, gap = logged(database)
    assert [event["type"] for event in kept] == ["track.started", "track.ended"] * 5
    assert (gap["seq"], gap["type"], gap["dropped"]) == (11, "log.gap", 30)
