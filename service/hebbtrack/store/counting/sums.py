"""A record's marks, summed in buckets of time."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hebbtrack.store.counting import occupancy
from hebbtrack.store.counting.census import Record
from hebbtrack.store.counting.tallies import Kind, arrivals


class Sums(NamedTuple):
    """Of one bucket. A stay's dwell and speed belong to the bucket in which it ended."""

    inward: int
    outward: int
    entered: int
    loitering: int
    exited: int
    mean_dwell_s: float | None
    max_dwell_s: float | None
    mean_speed: float | None
    peak_occupancy: int


def in_buckets(record: Record, edges_ms: NDArray[np.int64], now_ms: int) -> list[Sums]:
    """Bucket n runs from `edges_ms[n]` to `edges_ms[n + 1]`. Together they make the record's span."""
    marks, size = record.marks, len(edges_ms) - 1
    buckets = edges_ms.searchsorted(marks["time_ms"], "right") - 1
    counts = np.bincount(buckets * len(Kind) + marks["kind"], minlength=size * len(Kind)).reshape(size, -1)
    exits = marks["kind"] == Kind.EXITED
    buckets, dwells_s, speeds = buckets[exits], marks["dwell_ms"][exits] / 1000, marks["speed"][exits]
    longest_s = np.full(size, np.nan)
    np.fmax.at(longest_s, buckets, dwells_s)
    known = ~np.isnan(speeds)
    figures = _means(buckets, dwells_s, size), longest_s, _means(buckets[known], speeds[known], size)
    optional = ([None if math.isnan(value) else value for value in figure.tolist()] for figure in figures)
    peaks = occupancy.peaks(marks["time_ms"], arrivals(marks), record.inside, edges_ms)
    peaks[(edges_ms[:-1] > now_ms) & ~counts.any(axis=1)] = 0  # whoever is inside now is not known to stay
    return list(map(Sums._make, zip(*counts.T.tolist(), *optional, peaks.tolist(), strict=True)))


def _means(buckets: NDArray[np.int64], values: NDArray[np.floating], size: int) -> NDArray[np.floating]:
    counts = np.bincount(buckets, minlength=size)
    return np.bincount(buckets, values, size) / np.where(counts, counts, np.nan)
