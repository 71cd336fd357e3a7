"""The order of messages under races that a real camera brings about only now and then."""

import asyncio
import json
import random
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

import pytest

from hebbtrack.api.subscriber import Subscriber
from hebbtrack.hub import Hub
from hebbtrack.store.database import Database
from hebbtrack.store.log import Selection
from hebbtrack.store.writer import Writer
from hebbtrack_workers.results import Event, Frame, Track, TrackState, Velocity
from tests.support.records import BOX, NOON, ended, started


@dataclass
class Rig:
    database: Database
    hub: Hub
    writer: Writer

    async def log(self, *events: Event) -> None:
        await asyncio.gather(*(self.writer.write(lambda t, event=event: t.append(event)) for event in events))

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
                send = lambda text: receive(json.loads(text))  # noqa: E731
                await Subscriber(send, subscription, self.hub, self.database, **timing).follow(0)

        return asyncio.create_task(run())


@asynccontextmanager
async def rigged(database: Database) -> AsyncIterator[Rig]:
    hub = Hub("log", 0)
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
            with pytest.raises(TimeoutError):
                await stalled
            assert rig.hub.subscribers == 1
            healthy.cancel()

    asyncio.run(stall())
