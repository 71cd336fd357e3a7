"""The running service, less HTTP: the store, the hosts and the cameras, started and stopped in order."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from hebbtrack.cameras.entry import CameraEntry
from hebbtrack.cameras.registry import Registry
from hebbtrack.config import Settings
from hebbtrack.folder import DataFolder
from hebbtrack.hub import Hub
from hebbtrack.store import cameras as saved_cameras
from hebbtrack.store import log, scenes
from hebbtrack.store.counting.surveyor import Surveyor
from hebbtrack.store.database import Database, StoreError
from hebbtrack.store.upkeep import Upkeep
from hebbtrack.store.writer import Writer
from hebbtrack.supervision.gaps import GapNotes
from hebbtrack.supervision.head_start import Launched
from hebbtrack.supervision.memories import Memories
from hebbtrack.supervision.supervisor import Supervisor
from hebbtrack_workers.counting.layout import Layout

if TYPE_CHECKING:
    from hebbtrack.supervision.detector import Detector

# Only a backup, or another program that reads the database, keeps the journal busy through so many tries.
JOURNAL_TRIES = 4


@dataclass(frozen=True, slots=True)
class Service:
    database: Database
    writer: Writer
    hub: Hub
    supervisor: Supervisor
    cameras: Registry
    detector: "Detector | None" = None

    async def is_ready(self) -> bool:
        if self.writer.failure is not None:
            # Quiet cameras write nothing, so nothing else might find out that the disk has room again.
            with suppress(StoreError):
                await self.writer.write(lambda _: None)
        return self.supervisor.ready and self.writer.failure is None and self.database.has_room()

    async def erase(self, identity_id: str) -> bool:
        """Returns whether there was such a person. `writer.erasure_lingers` then says if the files are clean yet."""
        identities = await self.writer.write(lambda transaction: transaction.erase(identity_id))
        if not identities:
            return False
        self.supervisor.erase(identities)
        for _ in range(JOURNAL_TRIES):
            if self.writer.erasure_lingers:
                await self.writer.empty_journal()
        return True

    async def wind_down(self) -> None:
        """End every track, then let subscribers go once they have been told."""
        await self.supervisor.close()
        self.hub.close()


def layouts_of(cameras: Registry) -> dict[str, Layout]:
    """In the order of the cameras' ids."""
    return {entry.id: cameras.setup(entry).layout for entry in cameras.all()}


@asynccontextmanager
async def running(
    folder: DataFolder, cameras: Sequence[CameraEntry], settings: Settings, first_host: Launched | None = None
) -> AsyncIterator[Service]:
    """`folder` must be claimed."""
    async with AsyncExitStack() as stack:
        database = stack.enter_context(closing(Database(folder.database)))
        with database.transaction() as connection:
            hub = Hub(log.log_id(connection), log.last_seq(connection))
            saved, learned = saved_cameras.load(connection), scenes.load(connection)
        writer = Writer(database, hub.publish)
        stack.push_async_callback(writer.close)
        gap_notes = GapNotes(folder.path)
        gaps = gap_notes.read()
        await writer.write(lambda transaction: transaction.interrupt(then=gaps))
        gap_notes.remove(gaps)
        stack.push_async_callback(Upkeep(database, writer, settings.retention_days).close)
        memories = Memories(writer, learned)
        stack.push_async_callback(memories.close)
        supervisor = Supervisor(
            writer, hub, memories, gap_notes, first_host, has_detector=settings.detector is not None
        )
        stack.push_async_callback(supervisor.close)
        detector = None
        if settings.detector is not None:
            from hebbtrack.supervision.detector import detecting  # it loads OpenCV

            detector = await stack.enter_async_context(detecting(settings.detector, supervisor))
        registry = Registry(writer, supervisor, memories, settings)
        registry.start(cameras, saved)
        stack.push_async_callback(Surveyor(database, writer, partial(layouts_of, registry)).close)
        yield Service(database, writer, hub, supervisor, registry, detector)
