import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from hebbtrack_models.learners import dense_sift, svm
from hebbtrack_models.learners.ann import FIRST_OUTPUTS, Ann
from hebbtrack_models.learners.interface import NO_OPINION
from hebbtrack_models.learners.rehearsal import CODES_EACH
from hebbtrack_models.learners.svm import Svm

both = pytest.mark.parametrize("make", [Svm, Ann])


def views(looks, seed=0):
    """The code of one noisy view of each look."""
    images = np.array(
        [np.random.default_rng(look).uniform(60, 200, (10, 10)).repeat(5, 0).repeat(5, 1) for look in looks]
    )
    return dense_sift.describe((images + np.random.default_rng(seed).uniform(-50, 50, images.shape)).astype(np.uint8))


def named(learner, looks, labels):
    return [labels[best] for best in learner.scores(views(looks, seed=1), labels).argmax(axis=1)]


@both
def test_one_sample_of_any_label_is_enough(make):
    learner, labels = make(), [-5, 0, 2**70]
    for look, label in enumerate(labels):
        learner.learn(views([look]), [label])
        assert learner.scores(views([look]), [label]) > 0.5
    assert named(learner, range(3), labels) == labels


@both
def test_a_lone_label_is_liked_more_than_a_stranger(make):
    learner = make()
    learner.learn(views([0] * 5), [7] * 5)
    own, stranger = learner.scores(views([0, 1], seed=1), [7])
    assert own > stranger


@both
def test_unknown_labels_get_no_opinion_and_empty_batches_are_fine(make):
    learner, codes = make(), views([0, 1])
    learner.learn(codes[:0], [])
    learner.forget(1)
    assert_array_equal(learner.scores(codes, [1]), [[NO_OPINION]] * 2)
    learner.learn(codes, [1, 2])
    scores = learner.scores(codes, [2, 9, 1])
    assert scores.dtype == np.float32
    assert (scores == NO_OPINION).tolist() == [[False, True, False]] * 2
    assert (learner.scores(codes[:0], [1, 2]).shape, learner.scores(codes, []).shape) == ((0, 2), (2, 0))


@both
def test_classes_that_come_one_after_another_are_all_kept(make):
    learner, labels = make(), list(range(2 * FIRST_OUTPUTS + 1))
    stream = np.repeat(labels, 6).tolist()
    learner.learn(views(stream), stream)
    assert named(learner, labels, labels) == labels


@both
def test_a_forgotten_label_starts_afresh(make):
    learner = make()
    learner.learn(views([0, 1] * 10), [0, 1] * 10)
    learner.forget(0)
    assert learner.scores(views([0]), [0]) == NO_OPINION
    learner.learn(views([2] * 5), [0] * 5)
    before, now = learner.scores(views([0, 2], seed=1), [0])
    assert before < 0.5 < now


@both
def test_a_forgotten_twin_stops_being_a_rival(make):
    learner, codes = make(), views([0] * 10)
    learner.learn(codes.repeat(2, axis=0), [1, 2] * 10)
    learner.forget(2)
    learner.learn(np.tile(codes, (3, 1)), [1] * 30)
    assert learner.scores(codes, [1]).min() > 0.8


@both
def test_blank_and_contradictory_lessons_leave_scores_from_0_to_1(make):
    random, learner = np.random.default_rng(0), make()
    codes = np.vstack([views([0, 1]), np.zeros(1536), np.full(1536, 255)]).astype(np.float32)
    for label in random.integers(3, size=60).tolist():
        learner.learn(random.choice(codes, 1), [label])
        scores = learner.scores(codes, [label])
        assert ((scores >= 0) & (scores <= 1)).all()
        learner.forget(random.integers(20))


@both
def test_memory_stops_growing_as_patches_and_labels_come_and_go(make):
    learner, codes, sizes = make(), views([0, 1] * CODES_EACH), []
    learner.learn(codes, [0, 1] * CODES_EACH)
    for label in range(1000, 1100):
        learner.learn(codes[:2], [0, label])
        learner.forget(label)
        sizes.append(len(pickle.dumps(learner)))
    assert sizes[-1] < sizes[10] + 200


@both
def test_the_seed_fixes_the_result_however_lessons_are_batched(make):
    whole, single, labels = make(seed=3), make(seed=3), [0, 1, 2] * 4
    codes = views(labels)
    whole.learn(codes, labels)
    for code, label in zip(codes, labels, strict=True):
        single.learn(code[None], [label])
        single.scores(codes, [label])
    assert_array_equal(whole.scores(codes, [0, 1, 2]), single.scores(codes, [0, 1, 2]))


def test_projections_are_a_matrix_product():
    codes, normal = views(range(5)), np.random.default_rng(0).standard_normal(1536, np.float32)
    assert_allclose(svm.projections(codes.astype(np.uint8), normal), codes @ normal, atol=0.05)


def test_a_plane_is_that_of_libsvm_with_a_linear_kernel():
    codes = views([0] * 8 + [1] * 8)
    plane = svm.separate(codes[:8], codes[8:-1], codes[-1])
    machine = SVC(C=svm.PENALTY, kernel="linear").fit(codes / dense_sift.LENGTH, np.arange(16) < 8)
    others = views(range(4), seed=1)
    assert_allclose(
        others @ plane.normal - plane.offset, machine.decision_function(others / dense_sift.LENGTH), atol=0.01
    )


@pytest.mark.filterwarnings("ignore:Training interrupted")
def test_ctrl_c_during_a_step_of_the_network_is_not_swallowed(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    learner = Ann()
    monkeypatch.setattr(MLPClassifier, "_backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        learner.learn(views([0]), [0])
