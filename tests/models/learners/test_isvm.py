from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from hebbtrack_models.learners import grey, margin, window_store
from hebbtrack_models.learners.isvm import Isvm


def overlapping(count, seed):
    """Three classes that differ along few directions and overlap there, so that some multipliers reach C."""
    random = np.random.default_rng(seed)
    labels = random.integers(3, size=count)
    directions = np.random.default_rng(0).normal(size=(8, grey.PIXELS))
    return np.round(128 + 8 * random.normal(2 * np.eye(8)[labels]) @ directions).clip(0, 255).astype("f4"), labels


def assert_batch_solution(learner, windows, labels):
    asked, _ = overlapping(20, seed=99)
    for one, other in combinations(np.unique(labels).tolist(), 2):
        pair = np.isin(labels, (one, other))
        batch = SVC(kernel="linear", C=margin.PENALTY, tol=1e-6).fit(windows[pair] / 255, labels[pair] == one)
        expected = batch.decision_function(asked / 255)
        assert_allclose([learner.margins(code, one)[other] for code in asked], expected, atol=0.1)
        assert_allclose([learner.margins(code, other)[one] for code in asked], -expected, atol=0.1)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_machines_are_those_of_batch_training_all_along(seed):
    learner, (windows, labels) = Isvm(), overlapping(240, seed)
    for seen in (80, 160, 240):
        learner.learn(windows[seen - 80 : seen], labels[seen - 80 : seen].tolist())
        assert_batch_solution(learner, windows[:seen], labels[:seen])


def test_a_window_that_leaves_the_store_is_unlearned(monkeypatch):
    monkeypatch.setattr(window_store, "LABEL_CAPACITY", 30)
    learner, (windows, labels) = Isvm(), overlapping(400, seed=4)
    learner.learn(windows, labels.tolist())
    kept = np.concatenate([np.flatnonzero(labels == label)[-30:] for label in range(3)])
    assert_batch_solution(learner, windows[kept], labels[kept])


def test_a_forgotten_label_leaves_nothing_to_the_next():
    learner, (windows, labels) = Isvm(), overlapping(200, seed=5)
    learner.learn(windows[:100], labels[:100].tolist())
    learner.forget(1)
    labels[100:][labels[100:] == 1] = 7
    learner.learn(windows[100:], labels[100:].tolist())
    assert_batch_solution(learner, windows[labels != 1], labels[labels != 1])


@pytest.fixture
def problem():
    points = np.random.default_rng(0).normal(size=(60, 5))
    members = np.arange(59, 9, -1)
    distances = ((points[:, None] - points) ** 2).sum(axis=2).astype(np.float32)
    return points[members], distances, members, np.sign(points[members, 0] + points[members, 1] ** 2 - 1)


def test_residuals_are_what_the_weight_vector_leaves_up_to_a_constant(problem):
    points, distances, members, signs = problem
    coefficients = np.random.default_rng(1).normal(size=len(members))
    coefficients -= coefficients.mean()
    expected = signs - points @ (coefficients @ points)
    assert np.ptp(margin.residuals(distances, members, signs, coefficients) - expected) < 1e-4


def test_work_that_is_cut_short_stays_feasible_and_is_taken_up_again(problem):
    points, distances, members, signs = problem
    coefficients, bias, objectives = np.zeros(len(members)), 0.0, []
    for _ in range(200):
        bias = margin.settle(distances, members, signs, coefficients, bias, 100)
        assert coefficients.sum() == pytest.approx(0, abs=1e-9)
        assert ((signs * coefficients >= 0) & (signs * coefficients <= margin.PENALTY)).all()
        objectives.append(signs @ coefficients - np.sum((coefficients @ points) ** 2) / 2)
    assert objectives[0] < objectives[-1] / 2
    assert np.diff(objectives).min() >= 0
    assert_allclose(coefficients @ points, SVC(kernel="linear", tol=1e-6).fit(points, signs).coef_[0], atol=0.02)
