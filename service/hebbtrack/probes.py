"""Connection tests, each in a process of its own."""

import asyncio
import os
import pickle
import signal
import sys
from asyncio.subprocess import PIPE
from contextlib import suppress

from hebbtrack.schemas.probe import ProbeResult
from hebbtrack_workers.hosting.launch import ONE_THREAD
from hebbtrack_workers.sources.address import Address

# Each is an interpreter and a decoder, which take their time from the cameras.
PROBES_AT_ONCE = 2
# Longer than a source waits for an answer and then for a whole picture, so that those faults keep their own words.
DEADLINE_S = 40


async def probe(address: Address, deadline_s: int = DEADLINE_S) -> ProbeResult:
    """When it returns or is cancelled, its process is gone."""
    command = sys.executable, "-P", "-m", "hebbtrack_workers.probing", str(deadline_s)
    env = {name: value for name, value in (os.environ | ONE_THREAD).items() if not name.startswith("HEBBTRACK_")}
    process = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE, env=env, start_new_session=True)
    try:
        answer, _ = await process.communicate(pickle.dumps(address))
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode == 0:
        return ProbeResult.model_validate_json(answer)
    timed_out = process.returncode == -signal.SIGALRM
    cause = f"the test did not finish within {deadline_s} s" if timed_out else "the test crashed on this stream"
    return ProbeResult(ok=False, error=f"{address}: {cause}")
