"""What the workers of one camera send each other within a frame. Boxes are in pixels of the working planes."""

from dataclasses import dataclass
from typing import NamedTuple

from hebbtrack_models.arrays import Bytes, Doubles, Flags, Integers, Records, Singles


class Moment(NamedTuple):
    """When a picture was taken, and how long after the one before."""

    offset_s: float
    elapsed_s: float
    time: float
    number: int


@dataclass(frozen=True, slots=True)
class Predictions:
    """From the associator, with one row for each track."""

    priors: Records
    """Of dtype `WINDOW`."""
    confirmed: Flags
    labels: list[int]


@dataclass(frozen=True, slots=True)
class Sightings:
    """From the ingest worker, with one row for each window."""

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
    """From the classifier worker, with one row for each window."""

    codes: Singles
    evidence: Singles
    """Windows x tracks: the log-likelihood ratio of "that track" against "a stranger"."""
    viewed_s: Doubles
    """How much viewing each patch stands for. Where it is 0, the patch was passed over, and its rows are blank."""


class Visit(NamedTuple):
    """A track, as the identity matcher knows it."""

    label: int
    identity: str
    start_s: float
    end_s: float


@dataclass(frozen=True, slots=True)
class Lesson:
    """From the associator: what to learn from this frame."""

    targets: Records
    """Of dtype `TARGET`, with one row for each track."""
    matched: Integers
    """Each track's window, or -1."""
    walking: list[int]
    """The windows of tracks that are going somewhere in full view, which are fair samples of the perspective."""
    labelled: dict[int, int]
    """By label, the windows that are unoccluded and surely that track's."""
    departed: list[Visit]
    forgotten: list[int]
    """The labels of tracks that were never confirmed, or were merged away."""


class Match(NamedTuple):
    """From the identity matcher: the track of `label` has another identity from now on."""

    label: int
    identity: str
    score: float
