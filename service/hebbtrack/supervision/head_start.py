"""Starting the first host before the service has loaded its own libraries, which takes about as long."""

import asyncio
import secrets
from asyncio.subprocess import Process
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from hebbtrack_workers.hosting.launch import launch


class Launched(NamedTuple):
    epoch: int
    process: Process


async def launch_host() -> Launched:
    epoch = secrets.randbits(63)
    return Launched(epoch, await launch(epoch))


@contextmanager
def head_start(runner: asyncio.Runner) -> Iterator[Launched | None]:
    """A host for the supervisor to take over. It is killed if the service never gets that far."""
    first = None
    with suppress(OSError):  # the supervisor tries again, and logs why it cannot
        first = runner.run(launch_host())
    try:
        yield first
    finally:
        if first is not None and first.process.returncode is None:
            with suppress(ProcessLookupError):
                first.process.kill()
            runner.run(first.process.communicate())
