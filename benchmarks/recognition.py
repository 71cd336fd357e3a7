"""How well each classifier tells people apart, given clear patches of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import hebbtrack
from benchmarks.crops import Crop, cut_crops
from benchmarks.footage import PETS, filmed
from benchmarks.table import Table
from hebbtrack_workers.classifiers import CLASSIFIERS

FOLDS = 10


def recognition_tables(data: Path | None) -> Iterator[Table]:
    if data is None:
        return
    crops = list(cut_crops(filmed(data / PETS)))
    rows = [(name, ten_fold(name, crops), later_visits(name, crops)) for name in CLASSIFIERS if name != "none"]
    persons = len({crop.person for crop in crops})
    note = f"{len(crops):,} patches of {persons} persons. Which person each visit is was model-labelled."
    yield Table(f"Recognition: {PETS}", ("Classifier", "Ten folds in time order (%)", "Later visits (%)"), rows, note)


def ten_fold(classifier: str, crops: Sequence[Crop]) -> float:
    """Zeng and Chen's "true disjoint" test: the percentage named rightly, each fold after learning the other nine."""
    folds = time_folds([crop.person for crop in crops])
    return 100 * sum(_count_right(classifier, crops, folds == fold) for fold in range(FOLDS)) / len(crops)


def later_visits(classifier: str, crops: Sequence[Crop]) -> float:
    """The percentage named rightly on people's returns, after learning only the first visit of each."""
    first_visits = {crop.person: crop.visit for crop in reversed(crops)}
    later = np.array([crop.visit != first_visits[crop.person] for crop in crops])
    return 100 * _count_right(classifier, crops, later) / int(later.sum())


def time_folds(persons: Sequence[int]) -> NDArray[np.int64]:
    """Cuts each person's patches into runs. Random folds would test on the near twins of what was learned."""
    totals, seen = Counter(persons), Counter[int]()
    folds = []
    for person in persons:
        folds.append(FOLDS * seen[person] // totals[person])
        seen[person] += 1
    return np.array(folds)


def _count_right(classifier: str, crops: Sequence[Crop], held_out: NDArray[np.bool_]) -> int:
    learner = hebbtrack.make_classifier(classifier)
    for crop in compress(crops, ~held_out):
        learner.learn(crop.patch, crop.person, crop.mask)
    right = 0
    for crop in compress(crops, held_out):
        scores = learner.scores(crop.patch, crop.mask)
        right += max(scores, key=scores.__getitem__) == crop.person
    return right
