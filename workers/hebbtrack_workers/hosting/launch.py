"""Starting the service's other processes on this machine."""

import asyncio
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Mapping

# Cameras are the unit of parallel work; a library's own pool would only make them fight for the cores.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# A host goes round far more memory than the processor keeps addresses for, and frees pictures all the time. So glibc
# gets one heap, on huge pages where the system offers them, from which it does not hurry to give anything back.
MALLOC = ":".join(
    f"glibc.malloc.{name}={value}"
    for name, value in {"arena_max": 1, "hugetlb": 1, "mmap_threshold": 2**25, "trim_threshold": 2**25}.items()
)


async def launch(epoch: int) -> Process:
    """A host, with pipes for `wire` messages. It exits when its standard input closes."""
    return await start("hebbtrack_workers.hosting", str(epoch), defaults={"GLIBC_TUNABLES": MALLOC})


async def start(module: str, *arguments: str, defaults: Mapping[str, str] | None = None) -> Process:
    """A fresh interpreter that is given none of the service's settings. `defaults` are for its environment."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HEBBTRACK_")}
    return await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",  # import nothing from the working directory
        *("-m", module, *arguments),
        stdin=PIPE,
        stdout=PIPE,
        env={**(defaults or {}), **environment, **ONE_THREAD},
        start_new_session=True,  # out of reach of the terminal's Ctrl-C from its first instruction
    )
