"""What `hebbian-paper`, `knn`, `isvm` and `ihdr` have in common."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models.learners import grey, window_store
from hebbtrack_models.learners.hebbian_paper import HebbianPaper
from hebbtrack_models.learners.ihdr import Ihdr
from hebbtrack_models.learners.interface import NO_OPINION
from hebbtrack_models.learners.isvm import Isvm
from hebbtrack_models.learners.knn import Knn
from hebbtrack_models.learners.window_store import WindowStore
from hebbtrack_workers.classifiers.features import shipped_grey_features
from tests.models.learners.looks import patches_of, windows_of

LEARNERS = {"hebbian-paper": lambda: HebbianPaper(shipped_grey_features()), "knn": Knn, "isvm": Isvm, "ihdr": Ihdr}


@pytest.fixture(params=LEARNERS)
def learner(request):
    return LEARNERS[request.param]()


def see(learner, looks, seed=0):
    patches = patches_of(looks, seed)
    return learner.encode(patches, np.full(patches.shape[:3], 255, np.uint8))


def test_one_patch_is_enough_for_any_label(learner):
    labels = [0, -7, 2**70]
    learner.learn(see(learner, [0, 1, 2]), labels)
    scores = learner.scores(see(learner, [0, 1, 2], seed=1), [*labels, 5])
    assert scores.argmax(axis=1).tolist() == [0, 1, 2]
    assert ((scores[:, :3] >= 0) & (scores[:, :3] <= 1)).all()
    assert_array_equal(scores[:, 3], NO_OPINION)


def test_a_lone_label_scores_a_stranger_lower(learner):
    learner.learn(see(learner, [0]), [4])
    own, stranger = learner.scores(see(learner, [0, 1], seed=1), [4])[:, 0]
    assert own > 0.8 > 0.6 > stranger


def test_empty_batches_and_an_empty_mind(learner):
    learner.learn(see(learner, []), [])
    learner.forget(1)
    assert learner.scores(see(learner, [0]), [1]).tolist() == [[NO_OPINION]]
    learner.learn(see(learner, [0]), [1])
    assert learner.scores(see(learner, []), [1]).shape == (0, 1)
    assert learner.scores(see(learner, [0]), []).shape == (1, 0)


def test_scoring_changes_nothing_and_depends_on_no_other_question(learner):
    looks = [0, 1, 2] * 40
    learner.learn(see(learner, looks), looks)
    codes = see(learner, range(5), seed=1)
    scores = learner.scores(codes, [0, 1, 2])
    assert_array_equal(learner.scores(codes[3:0:-1], [2, 0]), scores[3:0:-1][:, [2, 0]])
    assert_array_equal(learner.scores(codes, [0, 1, 2]), scores)


def test_a_late_label_is_learned_and_the_early_ones_are_kept(learner):
    looks = [0, 1] * 130 + [2] * 3
    learner.learn(see(learner, looks), looks)
    assert learner.scores(see(learner, [0, 1, 2], seed=1), [0, 1, 2]).argmax(axis=1).tolist() == [0, 1, 2]


def test_a_forgotten_look_is_a_stranger_even_to_its_old_label(learner):
    looks = [0, 1] * 60
    learner.learn(see(learner, looks), looks)
    learner.forget(0)
    assert learner.scores(see(learner, [0]), [0]).tolist() == [[NO_OPINION]]
    learner.learn(see(learner, [2]), [0])
    scores = learner.scores(see(learner, [0, 1, 2], seed=1), [0, 1])
    assert scores[0, 0] < 0.6
    assert scores[1:].argmax(axis=1).tolist() == [1, 0]


def test_labels_come_and_go(learner):
    for newest in range(3, 40):
        present = list(range(newest - 3, newest + 1))
        learner.forget(newest - 4)
        learner.learn(see(learner, present * 4, seed=newest), present * 4)
        assert learner.scores(see(learner, present), present).argmax(axis=1).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("level", [0, 128, 255])
def test_blank_twins_get_scores_in_range(learner, level):
    patches = np.full((120, 64, 32, 3), level, np.uint8)
    codes = learner.encode(patches, patches[..., 0])
    learner.learn(codes, [1, 2] * 60)
    scores = learner.scores(np.concatenate([codes[:1], see(learner, [0])]), [1, 2])
    assert ((scores >= 0) & (scores <= 1)).all()


def test_the_distance_kernels():
    stored = np.random.default_rng(0).integers(0, 256, (5, grey.PIXELS), np.uint8)
    stored[3], stored[4] = 0, 255
    rows = np.array([4, 0, 3])
    steps = stored[rows].astype(float) - stored[3]
    assert_allclose(grey.absolute_differences(stored, rows, stored[3]), np.abs(steps).mean(axis=1), rtol=1e-6)
    assert_allclose(grey.squared_differences(stored, rows, stored[3]), (steps**2).mean(axis=1), rtol=1e-6)


def test_knn_names_the_nearest_by_l1():
    random, learner = np.random.default_rng(0), Knn()
    learned, asked = np.split(random.integers(0, 256, (100, grey.PIXELS)).astype(np.float32), [60])
    labels = np.arange(60) % 6
    learner.learn(learned, labels.tolist())
    nearest = np.abs(asked[:, None] - learned).sum(axis=2).argmin(axis=1)
    assert_array_equal(learner.scores(asked, range(6)).argmax(axis=1), labels[nearest])


def test_a_full_store_takes_the_oldest_window_of_the_label_with_most(monkeypatch):
    monkeypatch.setattr(window_store, "CAPACITY", 5)
    monkeypatch.setattr(window_store, "LABEL_CAPACITY", 3)
    left, store = [], WindowStore()
    for level, label in enumerate([1, 1, 1, 1, 2, 2, 3]):
        store.add(np.full(grey.PIXELS, level), label, lambda giver, row: left.append((giver, store.windows[row, 0])))
    assert left == [(1, 0), (1, 1)]
    assert [store.windows[store.rows_of(label), 0].tolist() for label in (1, 2, 3)] == [[2, 3], [4, 5], [6]]


@pytest.mark.parametrize("new_learner", [Knn, Isvm, Ihdr])
def test_with_more_labels_than_room_the_oldest_are_forgotten(monkeypatch, new_learner):
    monkeypatch.setattr(window_store, "CAPACITY", 4)
    learner = new_learner()
    learner.learn(windows_of(range(7)), range(7))
    scores = learner.scores(windows_of(range(3, 7)), range(7))
    assert_array_equal(scores[:, :3], NO_OPINION)
    assert scores.argmax(axis=1).tolist() == [3, 4, 5, 6]
