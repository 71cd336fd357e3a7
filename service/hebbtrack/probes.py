"""Connection tests, each in a process of its own."""

import pickle
import signal
from contextlib import suppress

from hebbtrack.schemas.probe import ProbeResult
from hebbtrack_workers.hosting.launch import start
from hebbtrack_workers.sources.address import Address

# Each is an interpreter and a decoder, which take their time from the cameras.
PROBES_AT_ONCE = 2
# Longer than a source waits for an answer and then for a whole picture, so that those faults keep their own words.
DEADLINE_S = 40


async def probe(address: Address, deadline_s: int = DEADLINE_S) -> ProbeResult:
    """When it returns or is cancelled, its process is gone."""
    process = await start("hebbtrack_workers.probing", str(deadline_s))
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
