"""HOTA (Luiten et al.), CLEAR (Bernardin and Stiefelhagen) and IDF1 (Ristani et al.), as TrackEval computes them.

Every row of both tables counts, and boxes match in the image.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from benchmarks.rows import Rows, overlaps

Indices: TypeAlias = NDArray[np.intp]

MATCH_IOU = 0.5
HOTA_IOUS = np.arange(1, 20) / 20
_ROUNDING = 1e-12  # an overlap of exactly a threshold counts
_LOYALTY = 1000.0  # more than any sum of overlaps, so CLEAR keeps the last frame's pairs wherever it can


@dataclass(frozen=True, slots=True)
class Scores:
    """The first three are in percent, and the others are counts."""

    hota: float
    mota: float
    idf1: float
    switches: int
    false: int
    missed: int


class Pairs(NamedTuple):
    """Matched boxes in order of time, as indices into the two tables."""

    truth: Indices
    result: Indices


class _Instant(NamedTuple):
    """A frame in which both tables have boxes."""

    rows: Pairs
    """All of its rows in each table."""
    ids: tuple[Indices, ...]
    """Their ids, renumbered from 0, as an index that picks this frame's cells out of a targets x tracks table."""
    ious: NDArray[np.float64]


def score(truth: Rows, result: Rows) -> Scores:
    if not len(truth):
        raise ValueError("there is no true box to score against")
    comparison = _Comparison(truth, result)
    pairs = comparison.clear_pairs(MATCH_IOU)
    false, missed = len(result) - len(pairs.result), len(truth) - len(pairs.truth)
    switches = _count_switches(truth["id"][pairs.truth], result["id"][pairs.result])
    mota = 1 - (false + missed + switches) / len(truth)
    return Scores(100 * comparison.hota(), 100 * mota, 100 * comparison.idf1(), switches, false, missed)


def match(truth: Rows, result: Rows, least_iou: float = MATCH_IOU) -> Pairs:
    """The one-to-one pairs that CLEAR counts as hits."""
    return _Comparison(truth, result).clear_pairs(least_iou)


def overall(scores: Sequence[Scores]) -> Scores:
    """Of several videos: the mean of each percentage, and the sum of each count."""
    return Scores(
        hota=fmean(one.hota for one in scores),
        mota=fmean(one.mota for one in scores),
        idf1=fmean(one.idf1 for one in scores),
        switches=sum(one.switches for one in scores),
        false=sum(one.false for one in scores),
        missed=sum(one.missed for one in scores),
    )


def _count_switches(targets: NDArray[np.int64], tracks: NDArray[np.int64]) -> int:
    return sum(int(np.count_nonzero(np.diff(tracks[targets == target]))) for target in np.unique(targets))


class _Comparison:
    def __init__(self, truth: Rows, result: Rows) -> None:
        _, targets, target_lengths = np.unique(truth["id"], return_inverse=True, return_counts=True)
        _, tracks, track_lengths = np.unique(result["id"], return_inverse=True, return_counts=True)
        self._box_count = len(truth) + len(result)
        self._lengths = np.add.outer(target_lengths, track_lengths)
        """Targets x tracks: how many boxes the two have together."""
        self._instants = []
        for frame in np.intersect1d(truth["frame"], result["frame"]):
            rows = Pairs(np.flatnonzero(truth["frame"] == frame), np.flatnonzero(result["frame"] == frame))
            ious = overlaps(truth["box"][rows.truth], result["box"][rows.result])
            self._instants.append(_Instant(rows, np.ix_(targets[rows.truth], tracks[rows.result]), ious))

    def clear_pairs(self, least_iou: float) -> Pairs:
        pairs = [np.empty((2, 0), np.intp)]
        paired = np.zeros(self._lengths.shape, bool)
        for rows, ids, ious in self._instants:
            worth = (ious + _LOYALTY * paired[ids]) * (ious >= least_iou - _ROUNDING)
            chosen = _best_cells(worth)
            paired[:] = False
            paired[ids] = chosen
            targets, tracks = chosen.nonzero()
            pairs.append(np.stack([rows.truth[targets], rows.result[tracks]]))
        return Pairs(*np.hstack(pairs))

    def idf1(self) -> float:
        """2 IDTP / (true boxes + tracked boxes), where each target has one track for the whole video."""
        hits = np.zeros(self._lengths.shape)
        for _, ids, ious in self._instants:
            hits[ids] += ious >= MATCH_IOU - _ROUNDING
        return float(2 * hits[_best_cells(hits)].sum() / self._box_count)

    def hota(self) -> float:
        """The mean over the thresholds of sqrt(sum of A(c) over the hits c / (TP + FN + FP)).

        A(c) is the Jaccard index, over the whole video, of the target and the track that meet in c.
        """
        alignment = self._alignment()
        hits = np.zeros((*self._lengths.shape, len(HOTA_IOUS)))
        for _, ids, ious in self._instants:
            hits[ids] += (ious * _best_cells(alignment[ids] * ious))[..., None] >= HOTA_IOUS - _ROUNDING
        association = (hits * hits / (self._lengths[..., None] - hits)).sum(axis=(0, 1))
        return float(np.sqrt(association / (self._box_count - hits.sum(axis=(0, 1)))).mean())

    def _alignment(self) -> NDArray[np.float64]:
        """Targets x tracks: an estimate of A before anything is matched, with each overlap shared among its rivals."""
        shared = np.zeros(self._lengths.shape)
        for _, ids, ious in self._instants:
            rivalry = ious.sum(axis=0) + ious.sum(axis=1, keepdims=True) - ious
            shared[ids] += ious / np.maximum(rivalry, _ROUNDING)
        return shared / (self._lengths - shared)


def _best_cells(worth: NDArray[np.float64]) -> NDArray[np.bool_]:
    """At most one in each row and column, of the greatest total worth, and none that is worthless."""
    chosen = np.zeros(worth.shape, bool)
    chosen[linear_sum_assignment(worth, maximize=True)] = True
    return chosen & (worth > 0)
