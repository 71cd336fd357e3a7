"""Whether memory, open files and frame time stay flat over a long run."""

import time
from collections.abc import Callable, Sequence
from statistics import mean
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.table import Table

FLAT_PERCENT = 5.0


class Sample(NamedTuple):
    """One stretch of a run. The memory and the files are those at its end."""

    memory_mb: float
    open_files: int
    frame_s: float
    reference_s: float
    """The mean of `reference_s()` during the stretch."""


def own_bytes(process: psutil.Process) -> int:
    """Resident memory less the pages of libraries, which the kernel drops as it likes. That could hide a leak."""
    memory = process.memory_info()
    return int(memory.rss - memory.shared)


def reference_s() -> float:
    """The CPU time of a fixed mix of Python and array work. Other load slows it about as it slows a frame."""
    began_s = time.thread_time()
    plane = np.arange(3 * 288 * 384, dtype=np.float32)
    float(np.abs(plane * 0.5 - plane[::-1]).max())
    boxes = {index: np.array([index, 1.0, 2.0, 3.0]) for index in range(150)}
    sorted(float(np.maximum(box, 2.0).sum()) for box in boxes.values())
    return time.thread_time() - began_s


_MEASURES: dict[str, Callable[[Sample], float]] = {
    "Anonymous memory, MB": lambda sample: sample.memory_mb,
    "Open files": lambda sample: sample.open_files,
    "Frame time, in reference workloads": lambda sample: sample.frame_s / sample.reference_s,
}


def flatness_table(title: str, samples: Sequence[Sample], note: str) -> Table:
    """`samples` are those after warm-up. The first quarter of them is set against the last."""
    count = max(len(samples) // 4, 1)
    rows = []
    for name, measure in _MEASURES.items():
        first, last = mean(map(measure, samples[:count])), mean(map(measure, samples[-count:]))
        change = 100 * (last / first - 1)
        rows.append(
            (name, f"{first:.2f}", f"{last:.2f}", f"{change:+.1f}", "yes" if abs(change) <= FLAT_PERCENT else "NO")
        )
    columns = ("After warm-up", "First quarter", "Last quarter", "Change, %", f"Within {FLAT_PERCENT:g}%")
    frame_ms = 1000 * mean(sample.frame_s for sample in samples)
    return Table(title, columns, rows, f"{note} A frame took {frame_ms:.2f} ms of CPU.")
