"""Keeps the tallies up with the paths, and with the lines and zones as they are drawn."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress

import sqlalchemy as sa

from hebbtrack.store import search
from hebbtrack.store.counting import figures, survey, visits
from hebbtrack.store.counting.survey import Survey
from hebbtrack.store.database import Database, StoreError
from hebbtrack.store.prepared import DATABASE_ERRORS
from hebbtrack.store.writer import Writer
from hebbtrack_workers.counting.layout import Layout

logger = logging.getLogger(__name__)

ROUND_S = 1.0
# Answers do not wait for this: they work out what is not in the tallies yet. Each time rewrites an hour's tallies.
CATCH_UP_S = 60.0

Layouts = Callable[[], Mapping[str, Layout]]
Step = Callable[[sa.Connection, str], Survey | None]


class Surveyor:
    """Only it adds figures, drops them and moves their backlogs, so none of that changes between its read and write."""

    def __init__(self, database: Database, writer: Writer, layouts: Layouts) -> None:
        self._database = database
        self._writer = writer
        self._layouts = layouts
        self._drawn: Mapping[str, Layout] | None = None
        self._behind: list[str] = []
        self._due_s = 0.0
        self._working = asyncio.create_task(self._work())

    async def close(self) -> None:
        self._working.cancel()
        with suppress(asyncio.CancelledError):
            await self._working

    async def _work(self) -> None:
        while True:
            try:
                await self._round()
            except (StoreError, *DATABASE_ERRORS):  # the writer reports a failing disk
                await asyncio.sleep(ROUND_S)
            except Exception:
                logger.exception("counting the stored paths failed, and is tried again")
                await asyncio.sleep(CATCH_UP_S)

    async def _round(self) -> None:
        if (layouts := self._layouts()) != self._drawn:
            self._behind = await self._writer.write(lambda transaction: _redraw(transaction.connection, layouts))
            self._drawn = layouts
            self._due_s = 0.0  # a new figure is owed all of each long track under way, which may be too much to answer
        if time.monotonic() >= self._due_s:
            for camera in await asyncio.to_thread(self._cameras_under_way):
                while await self._take(survey.of_queue, camera):
                    pass
            self._due_s = time.monotonic() + CATCH_UP_S
        self._behind = [camera for camera in self._behind if await self._take(survey.of_backlog, camera)]
        if not self._behind:
            await asyncio.sleep(ROUND_S)

    async def _take(self, step: Step, camera: str) -> bool:
        """Returns whether there was anything to do."""

        def read() -> Survey | None:
            with self._database.transaction() as connection:
                return step(connection, camera)

        if found := await asyncio.to_thread(read):
            await self._writer.write(lambda transaction: found.record(transaction.connection))
        return found is not None

    def _cameras_under_way(self) -> Collection[str]:
        with self._database.transaction() as connection:
            return visits.cameras_under_way(connection)


def _redraw(connection: sa.Connection, layouts: Mapping[str, Layout]) -> list[str]:
    """Returns the cameras that have a backlog."""
    shapes = {camera: {figures.HEAT} for camera in search.cameras_with_tracks(connection)}
    for camera, layout in layouts.items():
        shapes[camera] = {figures.HEAT, *map(figures.shape_of, layout.shapes)}
    figures.redraw(connection, shapes)
    return figures.with_backlog(connection)
