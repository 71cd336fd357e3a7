"""A service in the test's own process, with outlets but no HTTP, whose log the test writes."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from hebbtrack.cameras.configured import configured_cameras
from hebbtrack.config import Settings
from hebbtrack.folder import DataFolder
from hebbtrack.outlets.follower import Follower
from hebbtrack.outlets.running import configured_outlets, following
from hebbtrack.service import Service, running
from hebbtrack.store.transaction import Transaction
from hebbtrack_workers.results import Event
from tests.support.records import NOON, ended, started
from tests.support.service import PATIENCE_S


class Site(NamedTuple):
    service: Service
    followers: list[Follower]

    async def log(self, events: Iterable[Event]) -> None:
        def append(transaction: Transaction) -> None:
            for event in events:
                transaction.append(event, epoch=1)

        await self.service.writer.write(append)

    async def caught_up(self) -> None:
        await until(lambda: not any(follower.lag for follower in self.followers))


@asynccontextmanager
async def site(folder: Path, **values: object) -> AsyncIterator[Site]:
    settings = Settings.model_validate(values)
    cameras, outlets = configured_cameras(settings, ()), configured_outlets(settings)
    async with running(DataFolder(folder), cameras, settings) as service, following(service, outlets) as followers:
        yield Site(service, followers)
        await service.wind_down()


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(PATIENCE_S):
        while not condition():
            await asyncio.sleep(0.01)


def visits(numbers: Iterable[int], camera: str = "hall") -> list[Event]:
    """Two events for each of the tracks `tN`."""
    starts = [started(f"t{n}", NOON + n, camera) for n in numbers]
    return [event for start in starts for event in (start, ended(start, 1))]
