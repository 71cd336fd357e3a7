"""Train each technique on each replica, and find its Occlusion Success Rate: the thesis's Algorithms 1 to 4."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.papers.fallas_moya.design import CLASSES, OCCLUSIONS_PERCENT, SCENARIOS, Design, Run
from benchmarks.papers.fallas_moya.replicas import Frames, Replica, hide
from hebbtrack_models.arrays import Bytes, Integers, Singles
from hebbtrack_models.learners import dense_sift
from hebbtrack_models.learners.ann import Ann
from hebbtrack_models.learners.htm_hard import HtmHard
from hebbtrack_models.learners.htm_soft import HtmSoft
from hebbtrack_models.learners.interface import Learner
from hebbtrack_models.learners.svm import Svm
from hebbtrack_models.patches import PATCH_COLUMNS, PATCH_ROWS
from hebbtrack_workers.classifiers import make_learner

NO_CHROMA = 128


class Entrant(NamedTuple):
    make: Callable[[int], Learner]
    """From a seed."""
    encode: Callable[[Learner, Frames], Singles]


def _sift(_: Learner, frames: Frames) -> Singles:
    return dense_sift.describe(np.ascontiguousarray(frames.images[..., 0]))


def _as_it_is(learner: Learner, frames: Frames) -> Singles:
    return learner.encode(_patches(frames.images), _patches(frames.masks))


def _grey_and_unmasked(learner: Learner, frames: Frames) -> Singles:
    images = frames.images.copy()
    images[..., 1:] = NO_CHROMA
    return _as_it_is(learner, frames._replace(images=images, masks=np.full_like(frames.masks, 255)))


def _patches(squares: Bytes) -> Bytes:
    return np.array([cv2.resize(square, (PATCH_COLUMNS, PATCH_ROWS)) for square in squares], np.uint8)


ENTRANTS: Mapping[str, Entrant] = {
    "htm-hard": Entrant(lambda seed: HtmHard(full_size=True, seed=seed), _sift),
    "htm-soft": Entrant(lambda seed: HtmSoft(seed=seed), _sift),
    "svm": Entrant(lambda seed: Svm(seed=seed), _sift),
    "ann": Entrant(lambda seed: Ann(seed=seed), _sift),
    "hebbian": Entrant(lambda _: make_learner("hebbian"), _as_it_is),
    "hebbian, grey and unmasked": Entrant(lambda _: make_learner("hebbian"), _grey_and_unmasked),
}


def run_all(replicas: Sequence[Replica], design: Design, entrants: Mapping[str, Entrant]) -> Iterator[Run]:
    """A replica's number seeds its learners and its boards."""
    for (number, replica), scenario, name in product(enumerate(replicas, 1), SCENARIOS, entrants):
        yield from _run_sizes(name, entrants[name], replica, number, scenario, design)


def success_rate(learner: Learner, codes: Singles, labels: Integers) -> float:
    return float(np.mean(np.take(CLASSES, learner.scores(codes, CLASSES).argmax(axis=1)) == labels))


def _run_sizes(
    name: str, entrant: Entrant, replica: Replica, number: int, scenario: str, design: Design
) -> Iterator[Run]:
    """A learner learns nothing from a test, so one that is tested as it reaches each size stands for twelve runs."""
    learner = entrant.make(number)
    training, clear = replica.training_frames(scenario), replica.test_frames(scenario)
    lessons = entrant.encode(learner, training)
    tests = {percent: entrant.encode(learner, hide(clear, percent, number)) for percent in OCCLUSIONS_PERCENT}
    for done, size in pairwise((0, *design.sizes)):
        start_s = time.process_time()
        learner.learn(lessons[done:size], training.labels[done:size].tolist())
        learn_ms = _ms_each(start_s, size - done)
        for percent, codes in tests.items():
            start_s = time.process_time()
            osr = success_rate(learner, codes, clear.labels)
            yield Run(name, size, percent, scenario, number, osr, learn_ms, _ms_each(start_s, len(codes)))


def _ms_each(start_s: float, count: int) -> float:
    return 1000 * (time.process_time() - start_s) / count
