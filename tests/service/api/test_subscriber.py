"""The order of messages under races that a real camera brings about only now and then."""

import asyncio
import json
import random
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

import pytest

from hebbtrack.api.extent import TrimmedError
from hebbtrack.api.subscriber import Subscriber, TooSlowError
from hebbtrack.hub import Hub
from hebbtrack.store import retention
from hebbtrack.store.database import Database
from hebbtrack.store.log import Selection
from hebbtrack.store.writer import Writer
from hebbtrack_workers.results import Event, EventType, Frame, Track, TrackState, Velocity
from tests.support.records import BOX, NOON, ended, started

RECENT_EVENTS = 1000
FILLER = Event(EventType.SCENE_CHANGED, NOON, "hall", moved=False)


class Reader:
    """An outlet with no buffer: it is writable once `receive` has taken all that was written."""

    def __init__(self, receive: Callable[[dict], Awaitable[object]]) -> None:
        self.writable = asyncio.Event()
        self._receive = receive

    def write(self, messages: Sequence[str]) -> None:
        self.writable.clear()
        self._reading = asyncio.create_task(self._read(messages))

    async def _read(self, messages: Sequence[str]) -> None:
        for message in map(json.loads, messages):
            if message["type"] != "hello":
                await self._receive(message)
        self.writable.set()


@dataclass
class Rig:
    database: Database
    hub: Hub
    writer: Writer

    async def log(self, *events: Event) -> None:
        await self.writer.write(lambda transaction: [transaction.append(event, epoch=1) for event in events])

    def show(self, number: int, *tracks: str) -> None:
        shown = tuple(Track(track, track, TrackState.MOVING, BOX, Velocity(0, 0), 1) for track in tracks)
        self.hub.show(Frame("hall", NOON, number, None, 640, 360, shown, (), ()))

    def follow(
        self,
        receive: Callable[[dict], Awaitable[object]],
        types: tuple[str, ...] = (),
        max_fps: float | None = None,
        **timing: float,
    ) -> asyncio.Task[None]:
        async def run() -> None:
            with self.hub.subscribe(Selection(types=types), max_fps) as subscription:
                await Subscriber(Reader(receive), subscription, self.hub, self.database, **timing).follow(0)

        return asyncio.create_task(run())


@asynccontextmanager
async def rigged(database: Database) -> AsyncIterator[Rig]:
    hub = Hub("log", 0, RECENT_EVENTS)
    writer = Writer(database, hub.publish)
    yield Rig(database, hub, writer)
    await writer.close()


def test_readers_of_any_pace_get_each_event_once_and_frames_only_of_open_tracks(database):
    dice = random.Random(0)

    def reader(received: list[dict], pause_chance: float) -> Callable[[dict], Awaitable[None]]:
        async def receive(message: dict) -> None:
            received.append(message)
            if dice.random() < pause_chance:
                await asyncio.sleep(0.002)

        return receive

    async def race() -> list[list[dict]]:
        async with rigged(database) as rig:
            inboxes, readers = [], []
            for step in range(60):
                if step % 15 == 0:  # the last starts beyond what the hub remembers
                    inboxes.append([])
                    readers.append(rig.follow(reader(inboxes[-1], pause_chance=step / 500)))
                starts = [started(f"{step}-{n}") for n in range(15)]
                for events in (starts, [ended(start, 1) for start in starts]):
                    rig.show(step, *(start.track for start in starts))
                    await rig.log(*events)
            rig.hub.close()
            await asyncio.gather(*readers)
            return inboxes

    inboxes = asyncio.run(race())
    for inbox in inboxes:
        assert [message["seq"] for message in inbox if "seq" in message] == list(range(1, 1801))
        last_event = {}
        for message in inbox:
            last_event[message.get("track")] = message["type"]
            assert all(last_event[track["id"]] == "track.started" for track in message.get("tracks", ()))
    assert any(message.get("tracks") for message in inboxes[0])


@pytest.mark.parametrize(("max_fps", "number"), [(None, 99), (0.001, 0)])
def test_frames_never_queue_up(database, max_fps, number):
    async def burst() -> list[int]:
        async with rigged(database) as rig:
            inbox = asyncio.Queue()
            following = rig.follow(inbox.put, max_fps=max_fps)
            await asyncio.sleep(0)
            for frame_number in range(100):
                rig.show(frame_number)
            first = await inbox.get()
            rig.hub.close()
            await following
            return [first["number"], inbox.qsize()]

    assert asyncio.run(burst()) == [number, 0]


def test_heartbeats_let_a_filtered_client_move_its_cursor_on(database):
    async def first_message() -> dict:
        async with rigged(database) as rig:
            await rig.log(started("a"), started("b"))
            inbox = asyncio.Queue()
            following = rig.follow(inbox.put, types=("camera.offline",), heartbeat_s=0.01)
            message = await inbox.get()
            following.cancel()
            return message

    assert asyncio.run(first_message()) == {"type": "heartbeat", "log_id": "log", "last_seq": 2}


def test_a_client_that_stops_reading_is_given_up_on_and_holds_nobody_back(database):
    async def stall() -> None:
        async with rigged(database) as rig:
            inbox = asyncio.Queue()
            stalled = rig.follow(lambda _: asyncio.Future(), deadline_s=0.05)
            healthy = rig.follow(inbox.put)
            await rig.log(started("a"))
            assert (await inbox.get())["seq"] == 1
            with pytest.raises(TooSlowError):
                await stalled
            await rig.log(started("b"))
            assert (await inbox.get())["seq"] == 2
            healthy.cancel()

    asyncio.run(stall())


@pytest.mark.parametrize("count", [RECENT_EVENTS // 2, 2 * RECENT_EVENTS], ids=["from memory", "from the database"])
def test_a_reader_in_mid_replay_is_not_sent_someone_who_was_erased_meanwhile(database, count):
    async def replay() -> list[dict]:
        async with rigged(database) as rig:
            await rig.log(started("t0"), *[FILLER] * (count - 2), started("anna"))
            rig.show(0, "anna")
            inbox = asyncio.Queue(1)
            following = rig.follow(inbox.put)
            received = [await inbox.get()]
            rig.show(1, "anna")
            await rig.writer.write(lambda transaction: transaction.erase("who-anna"))
            while received[-1]["type"] != "identity.deleted":
                received.append(await inbox.get())
            rig.show(2, "anna", "t0")
            received.append(await inbox.get())
            following.cancel()
            return received

    *before, deleted, frame = asyncio.run(replay())
    assert [message["seq"] for message in before] == list(range(1, deleted["seq"]))
    assert before[count - 1] == {"seq": count, "type": "redacted"}
    assert "anna" not in json.dumps([before, frame])


def test_what_was_read_from_the_database_just_before_an_erasure_is_not_sent(database, monkeypatch):
    has_read, erased, read = threading.Event(), threading.Event(), Subscriber._read

    def read_and_linger(subscriber: Subscriber, seq: int) -> list:
        entries = read(subscriber, seq)
        has_read.set()
        erased.wait()
        return entries

    async def first_message() -> dict:
        async with rigged(database) as rig:
            await rig.log(started("anna"), *[FILLER] * RECENT_EVENTS)
            inbox = asyncio.Queue()
            following = rig.follow(inbox.put)
            await asyncio.to_thread(has_read.wait)
            await rig.writer.write(lambda transaction: transaction.erase("who-anna"))
            erased.set()
            message = await inbox.get()
            following.cancel()
            return message

    monkeypatch.setattr(Subscriber, "_read", read_and_linger)
    assert asyncio.run(first_message()) == {"seq": 1, "type": "redacted"}


def test_a_reader_that_retention_overtakes_is_told_so(database):
    async def replay() -> None:
        async with rigged(database) as rig:
            await rig.log(*[FILLER] * 2 * RECENT_EVENTS)
            received, reading, go_on = [], asyncio.Event(), asyncio.Event()

            async def receive(message: dict) -> None:
                received.append(message["seq"])
                reading.set()
                await go_on.wait()

            following = rig.follow(receive)
            await reading.wait()
            while await rig.writer.write(lambda transaction: retention.trim(transaction.connection, 900)):
                pass
            go_on.set()
            with pytest.raises(TrimmedError) as raised:
                await following
            assert received == list(range(1, len(received) + 1))
            assert str(raised.value).startswith(f"events {len(received) + 1} to 900 were deleted")

    asyncio.run(replay())
