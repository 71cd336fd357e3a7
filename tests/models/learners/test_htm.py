import pickle
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hebbtrack_models.learners import dense_sift
from hebbtrack_models.learners.htm_hard import FULL, HtmHard
from hebbtrack_models.learners.htm_soft import KEPT_EXAMPLES, HtmSoft
from hebbtrack_models.learners.interface import NO_OPINION
from tests.models.learners.looks import patches_of

both = pytest.mark.parametrize("make", [HtmHard, HtmSoft])


def views(looks, seed=0):
    patches = patches_of(looks, seed, noise=12)
    return dense_sift.encode(patches, np.full(patches.shape[:3], 255, np.uint8))


def named(learner, looks, labels):
    return [labels[best] for best in learner.scores(views(looks, seed=1), labels).argmax(axis=1)]


@both
@pytest.mark.parametrize("htm_core", [False, True])
def test_it_names_what_it_learned_as_labels_come_and_go(make, htm_core):
    if htm_core:
        pytest.importorskip("htm.bindings")
    learner, labels = make(htm_core=htm_core), [-5, 0, 2**70]
    learner.learn(views([0, 1, 2] * 10), labels * 10)
    assert named(learner, [0, 1, 2], labels) == labels
    learner.forget(-5)
    assert learner.scores(views([0]), [-5]) == NO_OPINION
    assert named(learner, [1, 2], labels) == labels[1:]
    learner.learn(views([3] * 10), [-5] * 10)
    assert named(learner, [3, 1, 2], labels) == labels
    before, now = learner.scores(views([0, 3], seed=1), [-5])
    assert before < now - 0.2


@both
def test_asking_for_htm_core_without_it_says_what_is_missing(make, monkeypatch):
    monkeypatch.delitem(sys.modules, "hebbtrack_models.htm.core", raising=False)
    monkeypatch.delattr("hebbtrack_models.htm.core", raising=False)
    monkeypatch.setitem(sys.modules, "htm.bindings", None)
    with pytest.raises(ModuleNotFoundError, match="htm"):
        make(htm_core=True)


@both
def test_empty_batches_and_unknown_labels(make):
    learner = make()
    codes = learner.encode(patches_of([0, 1]), np.full((2, 64, 32), 255, np.uint8))
    learner.forget(4)
    learner.learn(codes[:0], [])
    assert learner.scores(codes, [4]).tolist() == [[NO_OPINION], [NO_OPINION]]
    learner.learn(codes, [4, 5])
    assert learner.scores(codes[:0], [4]).shape == (0, 1)
    assert learner.scores(codes, []).shape == (2, 0)
    scores = learner.scores(codes, [5, 6, 4])
    assert (scores.dtype, (scores[0] == NO_OPINION).tolist()) == (np.float32, [False, True, False])


@both
def test_labels_shown_one_after_another_are_all_remembered(make):
    learner, stream = make(), np.arange(8).repeat(15).tolist()
    learner.learn(views(stream), stream)
    assert named(learner, range(8), range(8)) == list(range(8))


@both
def test_scoring_changes_no_later_answer(make):
    quiet, asked, labels = make(seed=2), make(seed=2), [0, 1, 2] * 12
    codes = views(labels)
    quiet.learn(codes, labels)
    for code, label in zip(codes, labels, strict=True):
        asked.scores(codes[:3], [0, 1])
        asked.learn(code[None], [label])
    assert_array_equal(asked.scores(codes[::-1], [0, 1, 2])[::-1], quiet.scores(codes, [0, 1, 2]))


@both
def test_any_lessons_leave_scores_from_0_to_1(make):
    rng, learner = np.random.default_rng(0), make()
    codes = np.vstack([views([0, 1]), *(np.full(dense_sift.VALUES, level, np.float32) for level in (0, 255, np.nan))])
    for label in rng.integers(4, size=150).tolist():
        learner.learn(rng.choice(codes, 1), [label])
        scores = learner.scores(codes, [label])
        assert 0 <= scores.min() <= scores.max() <= 1
        learner.forget(int(rng.integers(12)))


@both
def test_its_size_levels_off_under_endless_patches_and_labels(make):
    learner, codes, sizes = make(), views([0, 1, 2]), []
    for first in range(1, 3 * KEPT_EXAMPLES, KEPT_EXAMPLES):
        for label in range(first, first + KEPT_EXAMPLES):
            learner.learn(codes[[0, 1 + label % 2]], [-1, label])
            learner.forget(label - 1)
        sizes.append(len(pickle.dumps(learner)))
    assert sizes[-1] < sizes[0] + 1000
    assert named(learner, [0, 1 + label % 2], [-1, label]) == [-1, label]


def test_the_full_size_is_that_of_the_thesis():
    assert (dense_sift.VALUES * FULL.bits, FULL.columns, FULL.pool_share) == (185_856, 2048, 0.5)
