"""All the outlets of a service: making them, starting them where they left off, and keeping their cursors."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager, suppress
from importlib.util import find_spec
from typing import NamedTuple

from hebbtrack.config import Settings
from hebbtrack.config.outlets import MQTT_NAME, MqttSettings, OutletSettings, WebhookSettings
from hebbtrack.outlets.follower import Follower, Receiver
from hebbtrack.outlets.webhook import Webhook
from hebbtrack.service import Service
from hebbtrack.store import log
from hebbtrack.store.database import StoreError
from hebbtrack.store.log import Selection
from hebbtrack.store.outlets import Cursor, load_cursors, save_cursors
from hebbtrack_workers.errors import SettingError

logger = logging.getLogger(__name__)

# Each save is a sync of the disk. After a kill, what was acknowledged in this time is sent again.
SAVE_EVERY_S = 1.0
# At shutdown, for the last events. What is left waits for the next start.
FAREWELL_S = 2.0
# Looking up a name, or shaking hands with a broker, can hang a thread of the loop's pool, which the whole service
# shares. So the pool gets Python's own most, and more for each outlet. A thread is made only when none is idle.
SHARED_THREADS, THREADS_AN_OUTLET = 32, 4


class Outlet(NamedTuple):
    name: str
    settings: OutletSettings
    receiver: Callable[[Service], Receiver]


def configured_outlets(settings: Settings) -> list[Outlet]:
    """Reads their secrets and certificates, so that a fault in those stops the start before anything runs."""
    return [*([_broker(settings.mqtt)] if settings.mqtt else []), *map(_webhook, settings.webhooks)]


@asynccontextmanager
async def following(service: Service, outlets: Sequence[Outlet]) -> AsyncIterator[list[Follower]]:
    """Enter it before the cameras have said anything, and leave it after `service.wind_down`."""
    if not outlets:
        yield []
        return
    threads = SHARED_THREADS + THREADS_AN_OUTLET * len(outlets)
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(threads))
    followers = [_follower(outlet, service) for outlet in outlets]
    keeper = _CursorKeeper(service, followers)
    await keeper.save()  # or a new outlet, if killed now, would start anew and skip what came between
    tasks = {asyncio.create_task(follower.run()): follower for follower in followers}
    keeping = asyncio.create_task(keeper.run())
    try:
        yield followers
    finally:
        if working := [task for task, follower in tasks.items() if not follower.health.failing]:
            await asyncio.wait(working, timeout=FAREWELL_S)
        for task in (*tasks, keeping):
            task.cancel()
        await asyncio.wait([*tasks, keeping])
        with suppress(StoreError):
            await keeper.save()


class _CursorKeeper:
    def __init__(self, service: Service, followers: Sequence[Follower]) -> None:
        self._writer = service.writer
        self._followers = followers
        self._saved: set[Cursor] = set()

    async def run(self) -> None:
        while True:
            await asyncio.sleep(SAVE_EVERY_S)
            with suppress(StoreError):  # the writer reports it, and an old cursor costs only repeats
                await self.save()

    async def save(self) -> None:
        cursors = {follower.cursor for follower in self._followers}
        if moved := cursors - self._saved:
            await self._writer.write(lambda transaction: save_cursors(transaction.connection, moved))
            self._saved = cursors


def _follower(outlet: Outlet, service: Service) -> Follower:
    settings = outlet.settings
    if unknown := sorted(set(settings.cameras) - {camera.id for camera in service.cameras.all()}):
        logger.warning("outlet %s asks for cameras that do not exist yet: %s", outlet.name, ", ".join(unknown))
    cursor = Cursor(outlet.name, service.hub.log_id, _starting_seq(outlet, service))
    logger.info("outlet %s goes on after event %d", outlet.name, cursor.seq)
    selection = Selection(settings.cameras, settings.types)
    return Follower(cursor, outlet.receiver(service), selection, service.hub, service.database)


def _starting_seq(outlet: Outlet, service: Service) -> int:
    with service.database.transaction() as connection:
        saved = load_cursors(connection).get(outlet.name)
        if saved is None:
            return log.first_seq(connection) - 1 if outlet.settings.start == "oldest" else service.hub.last_seq
    if saved.log_id != service.hub.log_id:  # its `seq` holds good, as it was copied together with the log
        logger.warning("outlet %s was restored from a backup, so its events have a new log_id", outlet.name)
    return saved.seq


def _webhook(settings: WebhookSettings) -> Outlet:
    with _naming(settings.name):
        webhook = Webhook(settings)
    return Outlet(settings.name, settings, lambda _: webhook)


def _broker(settings: MqttSettings) -> Outlet:
    if find_spec("aiomqtt") is None:
        raise SettingError("MQTT needs the extra `mqtt`: in hebbtrack's folder, run pip install '.[mqtt]'")
    from hebbtrack.outlets.mqtt.link import Dialler
    from hebbtrack.outlets.mqtt.publisher import Publisher

    with _naming(MQTT_NAME):
        dialler = Dialler(settings)
    return Outlet(MQTT_NAME, settings, lambda service: Publisher(settings, dialler, service))


@contextmanager
def _naming(outlet: str) -> Iterator[None]:
    try:
        yield
    except SettingError as error:
        raise SettingError(f"outlet {outlet}: {error}") from None
