"""The shuffled ten-fold test of Fig. 5 and the "true disjoint" test of Table I, beside the paper's figures."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from time import process_time
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.crops import Crop, cut_crops, describe
from benchmarks.folds import Results, Split, examine, shuffled, true_disjoint
from benchmarks.footage import PETS, filmed
from benchmarks.papers.zeng_chen import plots
from benchmarks.papers.zeng_chen.rates import person_rates
from benchmarks.table import Table
from hebbtrack import SettingError
from hebbtrack_models.arrays import Doubles, Integers, Singles
from hebbtrack_models.learners.hebbian_paper import HebbianPaper
from hebbtrack_models.learners.interface import Learner
from hebbtrack_workers.classifiers import features, make_learner
from hebbtrack_workers.colour import to_ycbcr

NATURAL_IMAGES = "natural-images"
PAPERS_NETWORK = "hebbian-paper, the paper's images"
SHIPPED_NETWORK = "hebbian-paper, as shipped"

# As printed: recognition, false positives and false negatives; then accuracy, training time and testing time.
FIGURE_5 = ("94.01", "2.94", "6.72")
TABLE_1 = {
    "knn": ("75.65 ± 13.37", "n/a", "912"),
    "isvm": ("72.32 ± 10.76", "175.2", "3.1"),
    "ihdr": ("81.34 ± 7.23", "5.8", "8.1"),
    PAPERS_NETWORK: ("93.23 ± 1.57", "131", "53.4"),
}


class Coded(NamedTuple):
    """The crops as one classifier sees them. Coding learns nothing, so it is done once for all folds."""

    new_learner: Callable[[], Learner]
    codes: Singles
    persons: Integers
    coding_ms: float


class BatchPupil:
    def __init__(self, coded: Coded) -> None:
        self._coded, self._learner = coded, coded.new_learner()

    def learn(self, crops: Integers) -> None:
        self._learner.learn(self._coded.codes[crops], self._coded.persons[crops].tolist())

    def name(self, crops: Integers) -> Integers:
        known = np.unique(self._coded.persons)
        return np.asarray(known[self._learner.scores(self._coded.codes[crops], known.tolist()).argmax(axis=1)])


def zeng_chen_tables(data: Path, pictures: Path) -> Iterator[Table]:
    """It also writes three PNG files into the folder `pictures`."""
    natural = develop_from(data / NATURAL_IMAGES)
    yield from run_experiments(list(cut_crops(filmed(data / PETS))), natural, pictures)


def develop_from(folder: Path, updates: int = features.UPDATES) -> Singles:
    images = [np.asarray(cv2.imread(path, cv2.IMREAD_GRAYSCALE), np.uint8) for path in sorted(folder.glob("*.tiff"))]
    if not images:
        raise SettingError(f"{folder} should hold the TIFF images of Hoyer and Hyvärinen's ImageICA set")
    return features.develop_grey(images, updates).astype(np.float32)


def run_experiments(crops: Sequence[Crop], natural_features: Singles, pictures: Path) -> Iterator[Table]:
    layers = {PAPERS_NETWORK: natural_features, SHIPPED_NETWORK: features.shipped_grey_features()}
    learners: dict[str, Callable[[], Learner]] = {name: partial(make_learner, name) for name in ("knn", "isvm", "ihdr")}
    learners |= {name: partial(HebbianPaper, layer) for name, layer in layers.items()}
    learners["hebbian"] = partial(make_learner, "hebbian")
    pictures.mkdir(parents=True, exist_ok=True)
    plots.draw_features(layers, pictures / "zeng-chen-features.png")
    plots.draw_class_maps(_class_maps(crops, natural_features), pictures / "zeng-chen-map.png")
    mixed, disjoint = {}, {}
    for name, new_learner in learners.items():
        coded = _code(new_learner, crops)
        mixed[name] = _examine(coded, shuffled(len(crops)))
        disjoint[name] = _examine(coded, true_disjoint(coded.persons.tolist()))
    plots.draw_rates({name: person_rates(each) for name, each in mixed.items()}, pictures / "zeng-chen-rates.png")
    yield _figure_5(mixed, describe(crops))
    yield _table_1(disjoint)


def _code(new_learner: Callable[[], Learner], crops: Sequence[Crop]) -> Coded:
    patches, masks, persons, _ = map(np.array, zip(*crops, strict=True))
    patches, learner = to_ycbcr(patches), new_learner()
    learner.encode(patches[:1], masks[:1])
    started = process_time()
    codes = learner.encode(patches, masks)
    return Coded(new_learner, codes, persons, 1e3 * (process_time() - started) / len(crops))


def _examine(coded: Coded, splits: Sequence[Split]) -> Results:
    results = examine(partial(BatchPupil, coded), coded.persons.tolist(), splits)
    return results._replace(learn_ms=results.learn_ms + coded.coding_ms, test_ms=results.test_ms + coded.coding_ms)


def _class_maps(crops: Sequence[Crop], layer: Singles) -> dict[str, list[int | None]]:
    coded = _code(partial(HebbianPaper, layer), crops)
    orders = {"Learned shuffled": shuffled(len(crops))[0].learned, "Learned in time order": np.arange(len(crops))}
    maps = {}
    for title, order in orders.items():
        network = HebbianPaper(layer)
        network.learn(coded.codes[order], coded.persons[order].tolist())
        maps[title] = network.class_map()
    return maps


def _figure_5(results: Mapping[str, Results], crops_note: str) -> Table:
    rows: list[tuple[str, ...]] = [("The paper's network, as printed", *FIGURE_5)]
    for name, each in results.items():
        rates = person_rates(each)
        means = each.overall_percent, rates.false_positive_percent.mean(), rates.false_negative_percent.mean()
        rows.append((name, *(f"{mean:.2f}" for mean in means)))
    columns = ("Classifier", "Recognition (%)", "False positives (%)", "False negatives (%)")
    note = f"{crops_note} Recognition is over all crops; the two error rates are means over the persons."
    return Table("Zeng and Chen, Fig. 5: ten shuffled folds", columns, rows, note)


def _table_1(results: Mapping[str, Results]) -> Table:
    rows = []
    for name, each in results.items():
        ours = _spread(each.right_percent, 2), _spread(each.learn_ms, 3), _spread(each.test_ms, 3)
        printed = TABLE_1.get(name, ("", "", ""))
        rows.append((name, *(cell for pair in zip(ours, printed, strict=True) for cell in pair)))
    columns = ("Classifier", "Accuracy (%)", "Paper", "Training (ms)", "Paper", "Testing (ms)", "Paper")
    note = "Mean ± standard deviation over the folds. Times are CPU time a crop, coding included; the paper's: MATLAB."
    return Table('Zeng and Chen, Table I: the "true disjoint" test', columns, rows, note)


def _spread(values: Doubles, decimals: int) -> str:
    return f"{values.mean():.{decimals}f} ± {values.std(ddof=1):.{decimals}f}"
