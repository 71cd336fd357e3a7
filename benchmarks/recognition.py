"""How well each classifier tells people apart, given clear patches of them one at a time through the public API."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

import hebbtrack
from benchmarks.crops import Crop, cut_crops, describe
from benchmarks.folds import Results, Split, examine, hold_out, true_disjoint
from benchmarks.footage import PETS, filmed
from benchmarks.table import Cell, Table
from hebbtrack_models.arrays import Integers
from hebbtrack_workers.classifiers import CLASSIFIERS, DEFAULT_CLASSIFIER

SPARSE_STRIDE = 5  # so that the slowest classifiers finish too
COLUMNS = (
    "Classifier",
    "Crops learned",
    "Ten folds in time order (%)",
    "Later visits (%)",
    "Learning (ms a crop)",
    "Testing (ms a crop)",
)


class PublicPupil:
    def __init__(self, classifier: str, crops: Sequence[Crop]) -> None:
        self._classifier = hebbtrack.make_classifier(classifier)
        self._crops = crops

    def learn(self, crops: Integers) -> None:
        for crop in map(self._crops.__getitem__, crops):
            self._classifier.learn(crop.patch, crop.person, crop.mask)

    def name(self, crops: Integers) -> Integers:
        opinions = (self._classifier.scores(crop.patch, crop.mask) for crop in map(self._crops.__getitem__, crops))
        return np.array([max(scores, key=scores.__getitem__) for scores in opinions])


def recognition_tables(data: Path | None) -> Iterator[Table]:
    if data is None:
        return
    crops = list(cut_crops(filmed(data / PETS)))
    runs = [(DEFAULT_CLASSIFIER, 1), *((name, SPARSE_STRIDE) for name in CLASSIFIERS if name != "none")]
    rows = [_row(name, crops, stride) for name, stride in runs]
    yield Table(f"Recognition: {PETS}", COLUMNS, rows, f"{describe(crops)} Times are CPU time, coding included.")


def recognise(classifier: str, crops: Sequence[Crop], splits: Iterable[Split]) -> Results:
    return examine(partial(PublicPupil, classifier, crops), [crop.person for crop in crops], splits)


def ten_fold(classifier: str, crops: Sequence[Crop], stride: int = 1) -> Results:
    """Zeng and Chen's "true disjoint" test: each fold is named after learning the other nine."""
    return recognise(classifier, crops, true_disjoint([crop.person for crop in crops], stride))


def later_visits(classifier: str, crops: Sequence[Crop], stride: int = 1) -> Results:
    """People's returns are named after learning only the first visit of each."""
    first_visits = {crop.person: crop.visit for crop in reversed(crops)}
    later = np.array([crop.visit != first_visits[crop.person] for crop in crops])
    return recognise(classifier, crops, [hold_out(later, stride)])


def _row(classifier: str, crops: Sequence[Crop], stride: int) -> tuple[Cell, ...]:
    folds, visits = ten_fold(classifier, crops, stride), later_visits(classifier, crops, stride)
    times = (f"{times_ms.mean():.3f}" for times_ms in (folds.learn_ms, folds.test_ms))
    return classifier, f"1 in {stride}" if stride > 1 else "all", folds.overall_percent, visits.overall_percent, *times
