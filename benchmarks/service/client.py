"""What the clients' typed records and resuming cost, against the barest reader of the same JSON."""

import asyncio
import json
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from websockets.asyncio.client import connect

from benchmarks.service.hostless import serving_hostless
from benchmarks.table import Cell, Table
from hebbtrack import AsyncClient, Client
from hebbtrack.store.database import Database
from tests.support.records import NOON, ended, started, store
from tests.support.service import TOKEN, Served

EVENTS = 20_000
ROUNDS = 5

Reader = Callable[[Served, int], int]
"""Reads so many items, and returns how many it got."""


def client_tables(events: int = EVENTS, rounds: int = ROUNDS) -> Iterator[Table]:
    tracks = events // 2
    races: dict[str, tuple[int, Reader, Reader]] = {
        "Replay, Client": (2 * tracks, _bare_replay, _replay),
        "Replay, AsyncClient": (2 * tracks, _bare_async_replay, _async_replay),
        "Pages of events": (2 * tracks, _bare_pages("/v1/events"), _pages("log")),
        "Pages of tracks": (tracks, _bare_pages("/v1/tracks"), _pages("tracks")),
    }
    with TemporaryDirectory() as folder:
        (data := Path(folder, "data")).mkdir()
        with closing(Database(data / "hebbtrack.db")) as database:
            starts = [started(f"{n:016x}", NOON + n) for n in range(tracks)]
            store(database, [event for start in starts for event in (start, ended(start, 5))])
        with serving_hostless(Path(folder)) as served:
            rows = [[name, *_race(served, rounds, *race)] for name, race in races.items()]
    columns = ("Reading", "Bare, µs", "Client, µs", "Ratio")
    note = f"CPU time of the reader for each item, at best in {rounds} rounds. A bare reader only makes dicts."
    yield Table("The client against websockets and httpx", columns, rows, note)


def _race(served: Served, rounds: int, count: int, *readers: Reader) -> list[Cell]:
    times_us = [[_cpu_us(reader, served, count) for reader in readers] for _ in range(rounds)]
    bare_us, client_us = map(min, zip(*times_us, strict=True))
    return [bare_us, client_us, client_us / bare_us]


def _cpu_us(reader: Reader, served: Served, count: int) -> float:
    began_s = time.process_time()
    assert reader(served, count) == count
    return 1e6 * (time.process_time() - began_s) / count


def _bare_replay(served: Served, count: int) -> int:
    with served.stream("since=0") as stream:
        return sum("seq" in json.loads(text) for text in islice(stream.socket, count + 1))


def _replay(served: Served, count: int) -> int:
    with Client(served.url, TOKEN) as client:
        return sum(1 for _ in islice(client.events(since=0), count))


def _bare_async_replay(served: Served, count: int) -> int:
    async def read() -> int:
        url, headers = f"ws{served.url.removeprefix('http')}v1/stream?since=0", {"Authorization": f"Bearer {TOKEN}"}
        async with connect(url, additional_headers=headers, proxy=None) as socket:
            return sum(["seq" in json.loads(await socket.recv()) for _ in range(count + 1)])

    return asyncio.run(read())


def _async_replay(served: Served, count: int) -> int:
    async def read() -> int:
        async with AsyncClient(served.url, TOKEN) as client, client.events(since=0) as events:
            return sum([(await anext(events)).seq > 0 for _ in range(count)])

    return asyncio.run(read())


def _bare_pages(path: str) -> Reader:
    def read(served: Served, _: int) -> int:
        count = len((page := served.get(path, limit=1000))["items"])
        while page["next_cursor"]:
            count += len((page := served.get(path, limit=1000, cursor=page["next_cursor"]))["items"])
        return count

    return read


def _pages(method: str) -> Reader:
    def read(served: Served, _: int) -> int:
        with Client(served.url, TOKEN) as client:
            return sum(1 for _ in getattr(client, method)())

    return read
