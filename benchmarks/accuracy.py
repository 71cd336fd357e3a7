"""Accuracy at the default settings, from pixels alone."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from benchmarks.footage import PETS, read_video, simulated
from benchmarks.ground import ground_errors_m
from benchmarks.outcome import Accuracy, measure, record
from benchmarks.scenes import SCENES
from benchmarks.suites import combine, suites
from benchmarks.table import Cell, Table
from hebbtrack_workers.pipeline import Pipeline

CLIP_TARGETS: Mapping[str, int | None] = {
    "cars-from-above.mp4": 4,
    "office-standing.mp4": 1,
    "sun-to-cloud.mp4": None,
    "highway-shadows.mp4": None,
    "motorway.avi": None,
}
"""The clips have no true boxes. This is how many targets each shows, where they have been counted (by a model)."""
LIVE_AND_FINAL = ("Live HOTA", "MOTA", "IDF1", "Switches", "Final HOTA", "MOTA", "IDF1", "Switches")


def accuracy_tables(data: Path | None) -> Iterator[Table]:
    for suite in suites(data).values():
        yield _score_table(suite.title, suite.measure())
    if data is not None:
        counts = [(name, count_tracks(data, name), targets or "") for name, targets in CLIP_TARGETS.items()]
        yield Table("Clips without true boxes", ("Clip", "Tracks", "Targets"), counts)
        yield _ground_table(data / PETS)


def scene_table(names: Sequence[str], seed: int) -> Table:
    """Scenes in which nobody appears have no score, and are left out."""
    chosen = (simulated(name, SCENES[name](seed)) for name in names)
    return _score_table("Simulated scenes", {one.name: measure(one) for one in chosen if len(one.truth)})


def count_tracks(data: Path, clip: str) -> int:
    return record(Pipeline(clip), read_video(data / "clips" / clip)).track_count


def live_and_final(result: Accuracy) -> list[Cell]:
    """The figures under `LIVE_AND_FINAL`."""
    return [cell for one in (result.live, result.final) for cell in (one.hota, one.mota, one.idf1, one.switches)]


def _score_table(title: str, results: Mapping[str, Accuracy]) -> Table:
    if len(results) > 1:
        results = {**results, "mean, or total": combine(list(results.values()))}
    rows = [
        (name, *live_and_final(one), one.final.false, one.final.missed, one.by_identity.idf1)
        for name, one in results.items()
    ]
    return Table(title, ("Footage", *LIVE_AND_FINAL, "False", "Missed", "Identity IDF1"), rows)


def _ground_table(folder: Path) -> Table:
    errors_m = ground_errors_m(folder)
    median_m, worst_tenth_m = np.quantile(errors_m, (0.5, 0.9), method="nearest")
    rows = [(folder.name, len(errors_m), f"{median_m:.2f}", f"{worst_tenth_m:.2f}")]
    columns = ("Footage", "Matched live boxes", "Median (m)", "90th percentile (m)")
    return Table("Error on the ground, calibrated", columns, rows)
