"""Whether numba is at work anywhere in this process."""

from numba.core import event


class Compiling(event.Listener):  # type: ignore[misc]  # numba has no annotations
    """A kernel that is first needed mid-run can take a minute to compile, and its thread has not hung."""

    def __init__(self) -> None:
        self._waiting: list[object] = []  # appending and popping are atomic, and counting is not
        event.register("numba:compiler_lock", self)

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def on_start(self, started: object) -> None:
        self._waiting.append(started)

    def on_end(self, _: object) -> None:
        self._waiting.pop()
