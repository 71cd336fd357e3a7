"""What the three workers of one camera send each other within a frame. Boxes are in pixels of the working planes."""

from dataclasses import dataclass

from hebbtrack_models.arrays import Bytes, Flags, Integers, Records, Singles


@dataclass(frozen=True, slots=True)
class Moment:
    """When a picture was taken, and how long after the one before."""

    offset_s: float
    elapsed_s: float
    time: float
    number: int


@dataclass(frozen=True, slots=True)
class Predictions:
    """Associator to ingest and classifier workers: one row for each track."""

    priors: Records
    """Of dtype `WINDOW`."""
    confirmed: Flags
    labels: list[int]


@dataclass(frozen=True, slots=True)
class Sightings:
    """Ingest worker to classifier worker and associator: one row for each window."""

    windows: Records
    patches: Bytes
    masks: Bytes
    hiding: Records
    """The best places for the tracks that showed too little to propose a window."""
    heights: Singles
    boxy_girth: float
    """The perspective, and the girth above which a target is no person."""


@dataclass(frozen=True, slots=True)
class Opinions:
    """Classifier worker to associator."""

    evidence: Singles
    """Windows x tracks: the log-likelihood ratio of "that track" against "a stranger"."""


@dataclass(frozen=True, slots=True)
class Lesson:
    """Associator to ingest and classifier workers: what to learn from this frame. One row for each track."""

    targets: Records
    """Of dtype `TARGET`."""
    windows: Integers
    """The track's window, or -1."""
    labels: list[int]
    trusted: Flags
    """The window is unoccluded, and surely this track's."""
    walking: Flags
    """It has been going somewhere, so it is a fair sample of the perspective."""
    forgotten: list[int]
