"""The conversation with one process of the detector."""

import asyncio
from asyncio.subprocess import Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from hebbtrack_workers.detection.messages import Load, Loaded, Looked, Refused
from hebbtrack_workers.hosting import wire
from hebbtrack_workers.hosting.launch import start
from hebbtrack_workers.picture import Picture

# Its standard error is the service's log, which may be JSON.
QUIET_HUB = {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "HF_HUB_VERBOSITY": "error", "HF_HUB_DISABLE_TELEMETRY": "1"}


class DetectorError(Exception):
    """The process is of no more use. The message is fit to show."""


class DetectorLink:
    def __init__(self, process: Process) -> None:
        assert process.stdin
        assert process.stdout
        self._process, self._commands = process, process.stdin
        self._reports = wire.read_async(process.stdout)

    async def load(self, load: Load, timeout_s: float | None) -> Loaded:
        answer: Loaded | Refused = await self._ask(load, timeout_s)
        if isinstance(answer, Refused):
            raise DetectorError(answer.error)
        return answer

    async def look(self, picture: Picture, timeout_s: float) -> Looked:
        answer: Looked = await self._ask(picture, timeout_s)
        return answer

    def check(self) -> None:
        if self._process.returncode is not None:
            raise DetectorError(f"the detector died with status {self._process.returncode}")

    async def _ask(self, question: Load | Picture, timeout_s: float | None) -> Any:
        self.check()
        self._commands.write(wire.encode(question))
        try:
            async with asyncio.timeout(timeout_s):
                if (answer := await anext(self._reports, None)) is None:
                    await self._process.wait()
                    self.check()
                return answer
        except TimeoutError:
            raise DetectorError(f"the detector has not answered for {timeout_s:g} s") from None


@asynccontextmanager
async def detector_process() -> AsyncIterator[DetectorLink]:
    """It holds nothing that could be lost, so it is simply killed at the end."""
    try:
        process = await start("hebbtrack_workers.detection", defaults=QUIET_HUB)
    except OSError as error:
        raise DetectorError(f"the detector cannot be started: {error.strerror}") from None
    try:
        yield DetectorLink(process)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
