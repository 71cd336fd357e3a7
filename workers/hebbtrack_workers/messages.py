"""What the workers of one camera send each other within a frame. Boxes are in pixels of the working planes."""

from typing import NamedTuple

from hebbtrack_models.arrays import Bytes, Doubles, Integers, Records, Singles


class Moment(NamedTuple):
    """When a picture was taken, and how long after the one before."""

    offset_s: float
    elapsed_s: float
    time: float
    number: int


class Predictions(NamedTuple):
    """From the associator, with one row for each track."""

    priors: Records
    """Of dtype `WINDOW`."""
    labels: list[int]


class Look(NamedTuple):
    """A detector's answer, for the present picture."""

    boxes: Records
    """Of dtype `BOX`."""
    labels: tuple[str | None, ...]
    """By the boxes' `index`."""
    period_s: float
    """Since the picture of its last answer."""
    best: float
    """The log-odds that a sureness of 1 stands for."""
    clarity: Doubles
    """The camera's record of how well the foreground has agreed with boxes: see `vouching.heed`."""
    offset_s: float
    """Of the picture that the detector saw."""


class Sightings(NamedTuple):
    """From the ingest worker, with one row for each window."""

    windows: Records
    hiding: Records
    """The best places for the tracks that showed too little to propose a window."""
    heights: Singles
    boxy_girth: float
    """The perspective, and the girth above which a target is no person."""


class Attended(NamedTuple):
    """From the classifier worker: the windows whose patches it wants."""

    chosen: Integers
    viewed_s: Doubles
    """For every window, how much viewing its patch stands for; 0 if it is passed over."""


class Patches(NamedTuple):
    """From the ingest worker, with one row for each chosen window."""

    pixels: Bytes
    masks: Bytes


class Opinions(NamedTuple):
    """From the classifier worker, with one row for each window."""

    evidence: Singles
    """Windows x tracks: the log-likelihood ratio of "that track" against "a stranger"."""
    viewed_s: Doubles
    """As in `Attended`. Where it is 0, the rows are blank."""


class Visit(NamedTuple):
    """A track, as the identity matcher knows it."""

    label: int
    identity: str
    start_s: float
    end_s: float


class Lesson(NamedTuple):
    """From the associator: what to learn from this frame."""

    targets: Records
    """Of dtype `TARGET`, with one row for each track."""
    matched: Integers
    """Each track's window, or -1."""
    walking: Integers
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
