"""`python -m hebbtrack_workers.detection` is the service's detector. It speaks on its standard input and output."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2

from hebbtrack_workers.detection.messages import Load, Loaded, Looked, Refused
from hebbtrack_workers.errors import SettingError
from hebbtrack_workers.hosting import wire
from hebbtrack_workers.hosting.child import attach

NICEST = 19


def main() -> None:
    reports = attach()
    cv2.setNumThreads(1)
    with suppress(BrokenPipeError), reports:
        commands = wire.read(sys.stdin.buffer)
        for load in commands:
            for report in _serve(load, commands):
                reports.write(wire.encode(report))
                reports.flush()


def _serve(load: Load, pictures: Iterator[Any]) -> Iterator[Loaded | Looked | Refused]:
    if not load.is_awaited:
        _give_way()
    try:
        model = load.options.load(load.source)
    except SettingError as fault:
        yield Refused(str(fault))
        return
    _give_way()
    yield Loaded(str(model.path), model.layout, model.preparation.fit, model.labels)
    counted_s = time.process_time()
    for picture in pictures:
        try:
            detections, error = model.detect(picture), None
        except SettingError as fault:
            detections, error = None, str(fault)
        before_s, counted_s = counted_s, time.process_time()
        yield Looked(detections, error, counted_s - before_s)


def _give_way() -> None:
    """From now on this process gets only the time that no other wants. Some sandboxes refuse a step."""
    if sys.platform != "linux":
        os.nice(NICEST)
        return
    for thread in map(int, os.listdir("/proc/self/task")):  # noqa: PTH208 (they are numbers)
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, thread, NICEST)
            os.sched_setscheduler(thread, os.SCHED_IDLE, os.sched_param(0))
    # Where Linux shares the CPU between sessions first, the above counts only within this process's own.
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(NICEST))


if __name__ == "__main__":
    main()
