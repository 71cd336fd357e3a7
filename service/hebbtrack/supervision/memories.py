"""Keeping what cameras have learned of their scenes, for their next start."""

import asyncio
from collections.abc import Iterable, Mapping
from contextlib import suppress

from hebbtrack.store import scenes
from hebbtrack.store.database import StoreError
from hebbtrack.store.transaction import Transaction
from hebbtrack.store.writer import Writer
from hebbtrack_workers.hosting.messages import SceneMemory


class Memories:
    """The newest of each camera. Nobody waits for the store: a write that fails costs only some relearning."""

    def __init__(self, writer: Writer, stored: Iterable[SceneMemory]) -> None:
        self._writer = writer
        self._newest = {memory.camera: memory for memory in stored}
        self._views: Mapping[str, str] = {}
        self._unwritten: set[str] = set()
        self._writing: asyncio.Task[None] | None = None

    def keep_only(self, views: Mapping[str, str]) -> None:
        """`views` has the view of every camera that there is now. The memory of any other view is dropped."""
        self._views = views
        for memory in list(self._newest.values()):
            if not self._is_current(memory):
                del self._newest[memory.camera]
                self._write_soon(memory.camera)

    def keep(self, memory: SceneMemory) -> None:
        # A camera reports once more as it stops, which may be because it was deleted or given another URL.
        if self._is_current(memory):
            self._newest[memory.camera] = memory
            self._write_soon(memory.camera)

    def recall(self, camera: str) -> bytes | None:
        return self._newest[camera].data if camera in self._newest else None

    async def close(self) -> None:
        if self._writing is not None:
            await self._writing

    def _is_current(self, memory: SceneMemory) -> bool:
        return self._views.get(memory.camera) == memory.view

    def _write_soon(self, camera: str) -> None:
        self._unwritten.add(camera)
        if self._writing is None or self._writing.done():
            self._writing = asyncio.create_task(self._write_all())

    async def _write_all(self) -> None:
        while self._unwritten:
            with suppress(StoreError):  # the writer has logged it
                await self._write(self._unwritten.pop())

    async def _write(self, camera: str) -> None:
        memory = self._newest.get(camera)

        def change(transaction: Transaction) -> None:
            if memory is None:
                scenes.delete(transaction.connection, camera)
            else:
                scenes.save(transaction.connection, memory)

        await self._writer.write(change)
