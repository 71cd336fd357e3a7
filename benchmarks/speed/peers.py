"""Other trackers that need no model, from PyPI, in an environment of their own."""

import os
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.environment import environment
from hebbtrack_workers.errors import HebbtrackError
from hebbtrack_workers.hosting.launch import ONE_THREAD

REQUIREMENTS = Path(__file__).with_name("peers.txt")
PROGRAM = Path(__file__).with_name("peer_trackers.py")
PEERS = {"MOG2 and BoT-SORT at 288 rows": ("BoTSORT", "288"), "MOG2 and ByteTrack at full size": ("ByteTrack",)}


def peer_ways(cache: Path) -> dict[str, Callable[[Path], float]]:
    """By name, what gives the CPU seconds of each further frame of a video."""
    failure = "the peers could not be installed; --no-peers leaves them out"
    python = environment(cache / "peers", REQUIREMENTS, failure, "--no-deps")
    return {name: partial(_cpu_s, python, arguments) for name, arguments in PEERS.items()}


def _cpu_s(python: Path, arguments: tuple[str, ...], video: Path) -> float:
    printed = subprocess.check_output([python, "-P", PROGRAM, video, *arguments], env=os.environ | ONE_THREAD)
    cpu_s, tracks = map(float, printed.split())
    if not tracks:
        raise HebbtrackError(f"{arguments[0]} tracked nothing, so its time would mean nothing")
    return cpu_s
