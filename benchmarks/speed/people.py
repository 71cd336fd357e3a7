"""How the cost of a frame follows the number of people in view."""

import time
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from benchmarks.footage import PETS, read_video
from benchmarks.speed import videos
from benchmarks.speed.run import Finding, Results, Run
from benchmarks.speed.videos import FEW_PEOPLE, MANY_PEOPLE
from benchmarks.table import Table
from hebbtrack_workers.pipeline import Pipeline

EMPTY_SHARE = 1 / 3


class _Cost(NamedTuple):
    ms: float
    tracks: float


def people_results(run: Run) -> Results:
    clips = {f"Simulated, {people} people": videos.crowd(run, people) for people in (0, FEW_PEOPLE, MANY_PEOPLE)}
    if run.data:
        clips |= {f"{PETS}, emptied": videos.emptied(run), PETS: videos.busy(run)}
    passes = [[_cost(video, videos.filling_s(run)) for video in clips.values()] for _ in range(run.repeats)]
    costs = [_Cost(median(ms for ms, _ in same), same[0].tracks) for same in zip(*passes, strict=True)]
    rows = [(name, cost.tracks, f"{cost.ms:.3f}") for name, cost in zip(clips, costs, strict=True)]
    note = (
        f"768x576 at {videos.FPS} fps. It is the CPU time of each frame's tracking, straight after its decoding, from"
        f" {videos.filling_s(run):g} s on. Runs of each: {run.repeats}; the figures are medians."
    )
    yield Table("CPU and people in view", ("Video", "Tracks in a frame", "ms beyond decoding"), rows, note)
    empty, few, many, *filmed = (cost.ms for cost in costs)
    if filmed:
        yield Finding(f"An empty scene against the busy one: {PETS}", filmed[0] / filmed[1], EMPTY_SHARE)
    yield Finding(f"An empty scene against {FEW_PEOPLE} people: simulated", empty / few, EMPTY_SHARE)
    crowding = MANY_PEOPLE / FEW_PEOPLE
    yield Finding(f"Cost for each of {MANY_PEOPLE} people against each of {FEW_PEOPLE}", many / few / crowding, 1)
    yield Finding("The same, less the empty scene's cost", (many - empty) / (few - empty) / crowding, 1)


def _cost(video: Path, from_s: float) -> _Cost:
    pipeline, costs = Pipeline("camera"), []
    for picture in read_video(video):
        began_s = time.process_time()
        frame = pipeline.step(picture)
        if picture.offset_s >= from_s:
            costs.append(_Cost(1000 * (time.process_time() - began_s), len(frame.tracks)))
    return _Cost(mean(cost.ms for cost in costs), mean(float(cost.tracks) for cost in costs))
