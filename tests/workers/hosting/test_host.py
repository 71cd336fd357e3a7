"""A real host process, with the test in the service's place."""

import asyncio
import io
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from hebbtrack_workers.hosting import wire
from hebbtrack_workers.hosting.launch import launch
from hebbtrack_workers.hosting.messages import Command, Delivery, LogLine, Ready, RunCamera, Shutdown, Stored
from hebbtrack_workers.results import Event
from hebbtrack_workers.setup import Setup
from hebbtrack_workers.sources.address import parse_address
from tests.support.service import PATIENCE_S
from tests.support.video import colour_card, write_video


class Conversation:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.process = process
        self.reports = wire.read_async(process.stdout)

    def say(self, command: Command) -> None:
        self.process.stdin.write(wire.encode(command))

    async def delivery(self, where: Callable[[list[Event]], object]) -> Delivery:
        return await anext(r async for r in self.reports if isinstance(r, Delivery) and where(events(r)))


def events(delivery: Delivery) -> list[Event]:
    return [record for record in delivery.records if isinstance(record, Event)]


@asynccontextmanager
async def conversation() -> AsyncIterator[Conversation]:
    process = await launch(epoch=7)
    try:
        async with asyncio.timeout(PATIENCE_S):
            yield Conversation(process)
    finally:
        process.stdin.close()
        await process.communicate()


def test_a_restarted_camera_keeps_its_events_in_order_and_the_host_stays_until_they_are_stored():
    async def converse() -> tuple[Delivery, int]:
        async with conversation() as host:
            host.say(RunCamera("plaza", parse_address("sim://plaza"), Setup()))
            await host.delivery(len)
            host.say(RunCamera("plaza", parse_address("sim://plaza?seed=1"), Setup("none")))
            await host.delivery(lambda events: [event.type for event in events].count("camera.online") == 2)
            host.say(Shutdown())
            last = await host.delivery(lambda events: events[-1].type == "camera.offline")
            host.say(Stored(last.last_n))
            return last, await host.process.wait()

    delivery, status = asyncio.run(converse())
    of_the_camera = [event.type for event in events(delivery) if event.track is None]
    assert (delivery.epoch, delivery.first_n, status) == (7, 1, 0)
    assert of_the_camera == ["camera.online", "camera.offline"] * 2


def test_what_a_host_logs_goes_to_the_service(tmp_path):
    video = write_video(tmp_path / "cut.ts", colour_card(5, 320, 240), options={"g": "1"})
    video.write_bytes(video.read_bytes()[: -188 * 20])

    async def converse() -> LogLine:
        async with conversation() as host:
            host.say(RunCamera("hall", parse_address(str(video)), Setup()))
            return await anext(report async for report in host.reports if isinstance(report, LogLine))

    line = asyncio.run(converse())
    assert (line.level, line.text) == (logging.WARNING, f"{video}: skipped 1 of 5 frames as damaged")


def test_a_message_cut_short_by_a_death_is_not_read():
    assert list(wire.read(io.BytesIO(wire.encode(Ready()) + wire.encode(Stored(1))[:-1]))) == [Ready()]
