"""Which cameras' frames anybody wants. The others' stay in their hosts, and cost the service nothing."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

Watched = frozenset[str] | None
"""None for every camera."""


class Audience:
    def __init__(self) -> None:
        self._viewers = Counter[str | None]()
        self._watched: Watched = frozenset()
        self._listeners: list[Callable[[Watched], None]] = []

    @contextmanager
    def watching(self, cameras: Collection[str]) -> Iterator[None]:
        """No cameras means all of them."""
        viewer = Counter[str | None](cameras) or Counter([None])
        self._viewers += viewer
        self._tell()
        try:
            yield
        finally:
            self._viewers -= viewer
            self._tell()

    @contextmanager
    def telling(self, listener: Callable[[Watched], None]) -> Iterator[None]:
        """`listener` hears what is watched at once, and then of each change."""
        listener(self._watched)
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def _tell(self) -> None:
        watched = None if None in self._viewers else frozenset(filter(None, self._viewers))
        if watched != self._watched:
            self._watched = watched
            for listener in self._listeners:
                listener(watched)
