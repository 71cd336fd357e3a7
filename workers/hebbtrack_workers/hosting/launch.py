"""Starting a host process on this machine."""

import asyncio
import os
import sys
from asyncio.subprocess import PIPE, Process

# Cameras are the unit of parallel work; a library's own pool would only make them fight for the cores.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# A host goes round far more memory than the processor keeps addresses for, and frees pictures all the time. So glibc
# gets one heap, on huge pages where the system offers them, from which it does not hurry to give anything back.
MALLOC = ":".join(
    f"glibc.malloc.{name}={value}"
    for name, value in {"arena_max": 1, "hugetlb": 1, "mmap_threshold": 2**25, "trim_threshold": 2**25}.items()
)


async def launch(epoch: int) -> Process:
    """A fresh interpreter, with pipes for `wire` messages. It exits when its standard input closes."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HEBBTRACK_")}
    return await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",  # import nothing from the working directory
        *("-m", "hebbtrack_workers.hosting", str(epoch)),
        stdin=PIPE,
        stdout=PIPE,
        env={"GLIBC_TUNABLES": MALLOC} | environment | ONE_THREAD,
        start_new_session=True,  # out of reach of the terminal's Ctrl-C from its first instruction
    )
