"""Multi-target tracking for fixed cameras.

>>> for frame in hebbtrack.track("hall.mp4"):
...     print(frame.time, frame.tracks, frame.events)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from hebbtrack_workers.errors import HebbtrackError, SettingError, SourceError

if TYPE_CHECKING:
    from hebbtrack.classifying import Classifier, make_classifier
    from hebbtrack.client import AsyncClient, Client, ClientError
    from hebbtrack.tracking import Tracker, track
    from hebbtrack_workers.results import Box, Event, EventType, Frame, Track, TrackState, World

__all__ = [
    "AsyncClient",
    "Box",
    "Classifier",
    "Client",
    "ClientError",
    "Event",
    "EventType",
    "Frame",
    "HebbtrackError",
    "SettingError",
    "SourceError",
    "Track",
    "TrackState",
    "Tracker",
    "World",
    "make_classifier",
    "track",
]

# Loaded on first use, so that the command line and the service start without numba and OpenCV.
_HOMES = {
    "hebbtrack.classifying": ("Classifier", "make_classifier"),
    "hebbtrack.client": ("AsyncClient", "Client", "ClientError"),
    "hebbtrack.tracking": ("Tracker", "track"),
    "hebbtrack_workers.results": ("Box", "Event", "EventType", "Frame", "Track", "TrackState", "World"),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home), name)
    raise AttributeError(f"module 'hebbtrack' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
