"""Waking the one thread that waits for another's work."""

import time
from collections.abc import Callable
from queue import Empty, SimpleQueue


class Bell:
    """It is rung for every frame. A `Condition` would do, at several times the cost, as it is written in Python."""

    def __init__(self) -> None:
        self._rings = SimpleQueue[None]()

    def ring(self) -> None:
        """After the change that the other thread waits for."""
        if self._rings.empty():
            self._rings.put(None)

    def wait_for(self, is_ready: Callable[[], object], timeout_s: float | None) -> None:
        until_s = None if timeout_s is None else time.monotonic() + timeout_s
        try:
            while not is_ready():
                self._rings.get(timeout=None if until_s is None else max(until_s - time.monotonic(), 0))
        except Empty:
            return
