"""A simulated scene once it has been tracked, and what the tests of scenes ask about it."""

from dataclasses import dataclass

import numpy as np

from benchmarks.footage import simulated
from benchmarks.metrics import match
from benchmarks.outcome import Outcome, record
from benchmarks.rows import Rows
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.results import Event, EventType
from hebbtrack_workers.simulation.scene import Scene

# Looser than a benchmark's, as a true box narrows and widens with every stride. Sizes have a check of their own.
ON_TARGET_IOU = 0.3
LEAST_COVER = 0.8
HEIGHT_TOLERANCE = 0.2  # skin and pale legs hardly show against the paving
MAX_STRETCH = 1.3


@dataclass(frozen=True, slots=True)
class Watched:
    """A target is a visit's id in the truth, and a track is its number in the outcome's rows."""

    truth: Rows
    outcome: Outcome
    memory: bytes | None = None

    @property
    def targets(self) -> list[int]:
        return np.unique(self.truth["id"]).tolist()

    def hits(self, target: int, rows: Rows) -> tuple[Rows, Rows]:
        """The target's true boxes and the tracked boxes on them, pair by pair."""
        pairs = match(self.truth, rows, ON_TARGET_IOU)
        own = self.truth["id"][pairs.truth] == target
        assert own.any(), f"target {target} is never boxed"
        return self.truth[pairs.truth[own]], rows[pairs.result[own]]

    def track_of(self, target: int, rows: Rows | None = None) -> int:
        """The id that is on it most often, in the final rows unless others are given."""
        _, boxes = self.hits(target, self.outcome.final if rows is None else rows)
        return int(np.bincount(boxes["id"]).argmax())

    def events_of(self, target: int, *types: EventType) -> list[Event]:
        track = self.track_of(target)
        return [event for event in self.outcome.events(*types) if self.outcome.numbers.get(event.track) == track]

    def story_of(self, target: int, *types: EventType) -> list[EventType]:
        return [event.type for event in self.events_of(target, *types)]


def watch_scene(scene: Scene, pipeline: Pipeline | None = None) -> Watched:
    pipeline = pipeline or Pipeline("scene")
    outcome = record(pipeline, scene.pictures())
    return Watched(simulated("scene", scene).truth, outcome, pipeline.memory())


def assert_one_final_track_each(watched: Watched, least_cover: float = LEAST_COVER) -> None:
    """Once all is revised, each target has a track of its own for most of its visit, and there is no other track."""
    for target in watched.targets:
        _, boxes = watched.hits(target, watched.outcome.final)
        cover = np.sum(boxes["id"] == watched.track_of(target)) / np.sum(watched.truth["id"] == target)
        assert cover >= least_cover, f"target {target}'s track covers {cover:.0%}; {np.unique(boxes['id'])} were on it"
    tracks = {watched.track_of(target) for target in watched.targets}
    assert len(tracks) == len(watched.targets), "two targets share a track"
    count = watched.outcome.track_count
    assert count == len(tracks), f"{count} tracks for {len(tracks)} targets"


def assert_ids_kept(watched: Watched, least_cover: float = LEAST_COVER) -> None:
    """That, and a subscriber was told of no further track, and saw each target leave with the id that it came with."""
    assert_one_final_track_each(watched, least_cover)
    started = len(watched.outcome.events(EventType.TRACK_STARTED))
    assert started == len(watched.targets), f"{started} tracks started for {len(watched.targets)} targets"
    for target in watched.targets:
        first, last = watched.hits(target, watched.outcome.live)[1]["id"][[0, -1]]
        assert first == last, f"live, target {target} came as track {first} and left as track {last}"


def assert_true_sizes(watched: Watched, rows: Rows) -> None:
    """Each target's boxes are of its own height, and all but a twentieth are neither much wider nor much taller."""
    for target in watched.targets:
        true, boxed = (hit["box"][:, 2:] for hit in watched.hits(target, rows))
        height = np.median(boxed[:, 1] / true[:, 1])
        assert abs(height - 1) <= HEIGHT_TOLERANCE, f"target {target} is boxed at {height:.2f} times its height"
        # Every box of its track counts here, since one that is badly stretched is no hit.
        largest = np.quantile(rows["box"][rows["id"] == watched.track_of(target, rows), 2:], 0.95, axis=0)
        stretch = largest / watched.truth["box"][watched.truth["id"] == target, 2:].max(axis=0)
        assert stretch.max() <= MAX_STRETCH, f"target {target}'s width and height are stretched by {stretch.round(2)}"
