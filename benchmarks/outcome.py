"""One pass of the tracker over some footage, and all that it said."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from benchmarks.footage import Footage
from benchmarks.metrics import Scores, score
from benchmarks.rows import Rows
from hebbtrack.looking.looks import NO_LOOKS, Looks
from hebbtrack.recording.ledger import Ledger, numbering
from hebbtrack.tracking import play
from hebbtrack_workers.picture import Picture
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import Event, EventType, Frame
from hebbtrack_workers.setup import Setup

DEFAULTS = Setup()


@dataclass(frozen=True, slots=True)
class Outcome:
    frames: list[Frame]
    live: Rows
    """What a subscriber saw at each frame."""
    final: Rows
    """The tracks as later revised."""
    by_identity: Rows
    """The final tracks, under the ids of their identities."""
    numbers: Mapping[str, int]
    """The id that each track and identity has in the rows."""
    track_count: int
    """Not counting those that were merged into another."""

    def events(self, *types: EventType) -> list[Event]:
        return [event for frame in self.frames for event in frame.events if event.type in types]


@dataclass(frozen=True, slots=True)
class Accuracy:
    live: Scores
    final: Scores
    by_identity: Scores


def record(pipeline: Pipeline, pictures: Iterable[Picture], looks: Looks = NO_LOOKS) -> Outcome:
    numbers = numbering()
    live = Ledger(numbers, live=True, by_identity=False)
    final = Ledger(numbers, live=False, by_identity=False)
    by_identity = Ledger(numbers, live=False, by_identity=True)
    frames = list(play(pipeline, pictures, looks))
    for frame in frames:
        for ledger in (live, final, by_identity):
            ledger.add(frame)
    return Outcome(frames, live.rows(), final.rows(), by_identity.rows(), dict(numbers), final.track_count)


def measure(footage: Footage, setup: Setup = DEFAULTS, *, warm: bool = False, looks: Looks = NO_LOOKS) -> Accuracy:
    pipeline = Pipeline(footage.name, setup)
    if warm:
        pipeline.study(footage.pictures())
    outcome = record(pipeline, footage.pictures(), looks)
    return Accuracy(
        live=score(footage.truth, outcome.live),
        final=score(footage.truth, outcome.final),
        by_identity=score(footage.truth_by_person, outcome.by_identity),
    )
