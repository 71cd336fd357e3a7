"""The conversation with one host process, from its start to its death."""

import asyncio
import itertools
import logging
import time
from asyncio.subprocess import Process
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from hebbtrack.store.database import StoreError
from hebbtrack.store.transaction import Transaction
from hebbtrack.store.writer import Writer
from hebbtrack_workers.hosting import wire
from hebbtrack_workers.hosting.messages import (
    Check,
    Checked,
    Command,
    Delivery,
    Erase,
    LogLine,
    News,
    Ready,
    Shot,
    Snapshot,
    SnapshotTaken,
    Still,
    StillTaken,
    Stored,
    TakeSnapshot,
    TakeStill,
)
from hebbtrack_workers.hosting.outbox import MAX_DELIVERY

if TYPE_CHECKING:
    from hebbtrack_workers.detection.fit import Fit

logger = logging.getLogger(__name__)

CHECK_EVERY_S = 0.5
# A host answers at once however busy its cameras are, but not before it has loaded its libraries.
SILENCE_S = 5.0
STARTING_SILENCE_S = 60.0
SNAPSHOT_TIMEOUT_S = 5.0
# Each costs the host some milliseconds that its cameras could use, so further ones wait their turn here.
SNAPSHOTS_AT_ONCE = 2


class Link:
    def __init__(self, process: Process, writer: Writer) -> None:
        assert process.stdin
        assert process.stdout
        self.process = process
        self.ready = False
        self.hung: str | None = None
        """The camera for whose sake the host was killed."""
        self.behind_since: float | None = None
        """Since when the host has held records that the store refused, or that piled up behind those."""
        self._answered = True
        self._commands, self._reports = process.stdin, process.stdout
        self._writer = writer
        self._unstored: Delivery | None = None
        self._storing: asyncio.Task[None] | None = None
        self._requests = itertools.count()
        self._awaited: dict[int, asyncio.Future[Any]] = {}
        self._snapshot_turns = asyncio.Semaphore(SNAPSHOTS_AT_ONCE)

    def send(self, command: Command) -> None:
        if not self._commands.is_closing():
            self._commands.write(wire.encode(command))

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            self.process.kill()

    async def news(self) -> AsyncIterator[News]:
        """Stores deliveries and hands over pictures, and yields the other reports, until the process is gone."""
        watching = asyncio.create_task(self._watch())
        async for report in wire.read_async(self._reports):
            match report:
                case Ready():
                    self.ready = True
                case Checked(hung=None):
                    self._answered = True
                case Checked(hung=camera):
                    logger.error("camera %s has hung, so host %d is killed", camera, self.process.pid)
                    self.hung = camera
                    self.kill()
                case LogLine():
                    logging.getLogger(report.logger).log(report.level, "%s", report.text)
                case Delivery():
                    self._receive(report)
                case SnapshotTaken(request=request, snapshot=taken) | StillTaken(request=request, still=taken):
                    if (answer := self._awaited.get(request)) and not answer.done():
                        answer.set_result(taken)
                case _:
                    yield report
        await self.process.wait()
        for answer in self._awaited.values():  # or a preview would hold up the service's shutdown
            if not answer.done():
                answer.set_result(None)
        watching.cancel()
        if self._storing is not None:
            await self._storing

    async def snapshot(self, camera: str, shot: Shot) -> Snapshot | None:
        snapshot: Snapshot | None = None
        with suppress(TimeoutError):
            async with asyncio.timeout(SNAPSHOT_TIMEOUT_S), self._snapshot_turns:
                snapshot = await self._ask(lambda request: TakeSnapshot(request, camera, shot))
        return snapshot

    async def still(self, camera: str, fit: "Fit") -> Still | None:
        """It needs no timeout: a host that is silent is killed."""
        still: Still | None = await self._ask(lambda request: TakeStill(request, camera, fit))
        return still

    async def _ask(self, command: Callable[[int], Command]) -> Any:
        """None if the host dies first."""
        if self.process.returncode is not None:
            return None
        request = next(self._requests)
        self._awaited[request] = asyncio.get_running_loop().create_future()
        try:
            self.send(command(request))
            return await self._awaited[request]
        finally:
            del self._awaited[request]

    async def _watch(self) -> None:
        """Time is counted in checks, so a pause of the service or of the whole machine is not held against the host."""
        silent_s, was_ready = 0.0, False
        while silent_s < (SILENCE_S if was_ready else STARTING_SILENCE_S):
            if self._answered:
                self._answered, silent_s, was_ready = False, 0.0, self.ready
                self.send(Check(CHECK_EVERY_S))
            await asyncio.sleep(CHECK_EVERY_S)
            silent_s = 0.0 if self._answered else silent_s + CHECK_EVERY_S
        logger.error("camera host %d has not answered for %g s, and is killed", self.process.pid, silent_s)
        self.kill()

    def _receive(self, delivery: Delivery) -> None:
        # A later delivery repeats all that is unacknowledged, so only the latest need wait. Frames flow meanwhile.
        self._unstored = delivery
        if self._storing is None or self._storing.done():
            self._storing = asyncio.create_task(self._store())

    async def _store(self) -> None:
        while (delivery := self._unstored) is not None:
            self._unstored = None
            tried_at = time.time()
            try:
                erased = await self._writer.write(partial(Transaction.deliver, delivery=delivery))
            except StoreError:  # the writer has logged it, and the host will send it again
                self.behind_since = self.behind_since or tried_at
                continue
            if len(delivery.records) < MAX_DELIVERY:
                self.behind_since = None
            self.send(Stored(delivery.last_n))
            if erased:
                self.send(Erase(erased))
