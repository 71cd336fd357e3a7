import numpy as np
import pytest

from hebbtrack_models.htm.classifier import SdrClassifier
from hebbtrack_models.htm.neighbours import most_shared
from hebbtrack_models.htm.relearning import KEPT_PATTERNS, Relearning
from hebbtrack_models.htm.sdr import pack


def softmax(sums):
    return np.exp(sums) / np.exp(sums).sum()


def test_it_is_a_softmax_under_the_delta_rule_as_classes_come_and_go():
    rng, classifier, weights = np.random.default_rng(0), SdrClassifier(50, 0.1), np.zeros((50, 0))
    assert classifier.infer(np.arange(3)).size == 0
    for _ in range(300):
        pattern, classes = np.flatnonzero(rng.random(50) < 0.2), rng.choice(20, rng.integers(1, 3), replace=False)
        weights = np.pad(weights, ((0, 0), (0, max(0, classes.max() + 1 - weights.shape[1]))))
        targets = np.isin(np.arange(weights.shape[1]), classes) / len(classes)
        weights[pattern] += 0.1 * (targets - softmax(weights[pattern].sum(axis=0)))
        classifier.learn(pattern, classes.tolist())
        if rng.random() < 0.1:
            gone = rng.integers(weights.shape[1])
            classifier.remove(gone)
            weights[:, gone] = weights[:, -1]
            weights = weights[:, :-1] - weights[:, :-1].mean(axis=1, keepdims=True)
        assert classifier.infer(pattern) == pytest.approx(softmax(weights[pattern].sum(axis=0)), abs=1e-5)


@pytest.mark.parametrize(("gone", "left"), [(0, [2, 1]), (2, [0, 1])])
def test_after_relearning_it_is_as_if_only_the_others_last_patterns_were_seen(gone, left):
    patterns = np.random.default_rng(0).integers(99, size=(KEPT_PATTERNS + 5, 3, 1))
    relearning, fresh = Relearning(lambda: SdrClassifier(99, 0.5)), SdrClassifier(99, 0.5)
    for turn in patterns:
        for index, pattern in enumerate(turn):
            relearning.learn(pattern, [index])
    relearning.remove(gone)
    for turn in patterns[-KEPT_PATTERNS:]:
        for index, pattern in enumerate(turn[left]):
            fresh.learn(pattern, [index])
    for pattern in np.arange(99)[:, None]:
        assert np.array_equal(relearning.infer(pattern), fresh.infer(pattern))


def test_the_nearest_neighbour_is_the_one_that_shares_most_bits():
    flags = np.random.default_rng(0).random((30, 200)) < 0.3
    packed = np.array([pack(np.flatnonzero(row), 200) for row in flags])
    assert np.array_equal(most_shared(packed[:10], packed[10:]), (flags[:10].astype(int) @ flags[10:].T).max(axis=1))
