"""How far a calibrated camera's positions are from the true ones."""

import csv
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.footage import filmed
from benchmarks.metrics import match
from benchmarks.outcome import record
from hebbtrack.config.setup import setup_from_keywords
from hebbtrack_workers.pipeline import Pipeline


def ground_errors_m(folder: Path) -> NDArray[np.float64]:
    """One for each live box that matches a true box whose place is in the sequence's `world.csv`."""
    footage = filmed(folder)
    setup = setup_from_keywords(calibration=folder / "calibration.xml")
    outcome = record(Pipeline(footage.name, setup), footage.pictures())
    reported = {
        (frame.number, outcome.numbers[track.id]): (track.world.x, track.world.y)
        for frame in outcome.frames
        for track in frame.tracks
        if track.world is not None
    }
    true = _read_places(folder / "world.csv")
    pairs = match(footage.truth, outcome.live)
    targets = footage.truth[["frame", "id"]][pairs.truth].tolist()
    tracks = outcome.live[["frame", "id"]][pairs.result].tolist()
    # A box that was given no position is as wrong as can be.
    nowhere = (math.inf, math.inf)
    pairings = zip(targets, tracks, strict=True)
    return np.array([math.dist(true[one], reported.get(track, nowhere)) for one, track in pairings if one in true])


def _read_places(path: Path) -> dict[tuple[int, int], tuple[float, float]]:
    """By frame and visit."""
    with path.open(newline="") as file:
        rows = csv.DictReader(file)
        return {(int(row["frame"]), int(row["track"])): (float(row["x_m"]), float(row["y_m"])) for row in rows}
