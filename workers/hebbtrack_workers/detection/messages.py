"""What the service and the detector's process say to each other: `Load` once, and then pictures, one at a time."""

from dataclasses import dataclass

from hebbtrack_workers.detection.fit import Fit
from hebbtrack_workers.detection.layouts import Layout
from hebbtrack_workers.detection.options import ModelOptions
from hebbtrack_workers.detections import Detections


@dataclass(frozen=True, slots=True)
class Load:
    source: str
    options: ModelOptions
    is_awaited: bool
    """No camera runs until it is done, so there is nobody to give way to."""


@dataclass(frozen=True, slots=True)
class Loaded:
    path: str
    layout: Layout
    fit: Fit
    labels: frozenset[str]


@dataclass(frozen=True, slots=True)
class Looked:
    detections: Detections | None
    error: str | None
    """Why there are none."""
    cpu_s: float


@dataclass(frozen=True, slots=True)
class Refused:
    """The model cannot be loaded."""

    error: str
