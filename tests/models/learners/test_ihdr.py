import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal

from hebbtrack_models.learners import discriminant, ihdr, window_store
from hebbtrack_models.learners.discriminant import CLUSTERS
from hebbtrack_models.learners.ihdr import Ihdr
from tests.models.learners import equations
from tests.models.learners.looks import windows_of


def nodes(node):
    return [node, *(below for child in node.children for below in nodes(child))]


def amnesic_mean(samples):
    mean = 0.0
    for n, sample in enumerate(np.asarray(samples, float), 1):
        mean = (n - 1 - equations.mu(n)) / n * mean + (1 + equations.mu(n)) / n * sample
    return mean


def test_windows_are_clustered_by_their_outputs_and_not_by_themselves():
    random = np.random.default_rng(0)
    windows = random.integers(0, 256, (400, 10), np.uint8)
    outputs = random.normal(size=(CLUSTERS + 1, 10)).astype(np.float32)
    outputs[CLUSTERS] = outputs[2] + 0.01
    classes = np.arange(400) % (CLUSTERS + 1)
    centres, joined = discriminant.cluster(windows, outputs, classes)
    assert_array_equal(joined, np.where(classes == CLUSTERS, 2, classes))
    assert_allclose(centres, [amnesic_mean(windows[joined == n]) for n in range(CLUSTERS)], rtol=1e-4)


def test_the_likelihood_goes_from_euclidean_through_mahalanobis_to_gaussian():
    assert discriminant.scatter_weights(6, 6).tolist() == [1, 0, 0]
    assert_allclose(discriminant.scatter_weights(42, 6), np.array([11, 11, 2]) / 24)
    assert discriminant.scatter_weights(100_000, 6)[2] > 0.99


def test_surprise_is_a_normal_negative_log_likelihood_in_the_span_of_the_centres():
    random, classes = np.random.default_rng(0), np.arange(90) % 3
    outputs = random.uniform(80, 170, (3, 12)).astype(np.float32)
    windows = random.normal(outputs[classes], 4 + 4 * classes[:, None]).astype(np.uint8)
    centres = np.array([amnesic_mean(windows[classes == n]) for n in range(3)])
    basis = np.linalg.svd(centres - centres.mean(axis=0)).Vh[:2].T
    offsets = (windows - centres[classes]) @ basis
    own = [offsets[classes == n].T @ offsets[classes == n] / 30 for n in range(3)]
    euclidean, mahalanobis, gaussian = discriminant.scatter_weights(90, 3)
    shared = euclidean * np.mean(offsets**2) * np.eye(2) + mahalanobis * np.mean(own, axis=0)
    normals = [multivariate_normal(centres[n] @ basis, shared + gaussian * own[n]) for n in range(3)]
    expected = np.array([-normal.logpdf(windows @ basis) - np.log(2 * np.pi) for normal in normals]).T
    assert_allclose(discriminant.fit(windows, outputs, classes).surprises(windows), expected, rtol=1e-3)


def test_a_search_finds_every_prototype_again_among_few():
    learner, labels = Ihdr(), np.random.default_rng(0).integers(30, size=1200).tolist()
    windows = windows_of(labels, noise=30)
    learner.learn(windows, labels)
    leaves = [len(node.prototypes) for node in nodes(learner.root) if not node.children]
    assert sum(leaves) == len(labels)
    assert sum(sorted(leaves)[-ihdr.SEARCH_WIDTH :]) < len(labels) / 2
    assert_array_equal(learner.scores(windows[::7], range(30))[np.arange(len(labels[::7])), labels[::7]], 1)


def test_forgetting_fells_what_the_label_shaped_and_loses_nobody_else():
    learner, labels = Ihdr(), [0, 1, 2] * 60
    windows = windows_of(labels, noise=30)
    learner.learn(windows, labels)
    assert 0 in learner.root.shaped_by
    learner.forget(0)
    assert_array_equal(learner.scores(windows[1::3], [1]), 1)
    learner.learn(windows_of([3] * 30), [3] * 30)
    assert learner.root.shaped_by == {1, 2, 3}
    assert len(learner.root.prototypes) == 150
    assert_array_equal(learner.scores(windows[2::3], [2]), 1)


def test_the_tree_stays_small_and_true_while_looks_drift_and_labels_change(monkeypatch):
    monkeypatch.setattr(window_store, "CAPACITY", 300)
    random, learner = np.random.default_rng(0), Ihdr()
    for step in range(60):
        labels = (step // 10 + random.integers(8, size=50)).tolist()
        windows = windows_of([label + 20 * (step // 3) for label in labels], step, noise=30)
        learner.learn(windows, labels)
        learner.forget(step // 10 - 1)
        assert_array_equal(learner.scores(windows, labels).diagonal(), 1)
        assert len(nodes(learner.root)) < 10 * CLUSTERS
        for node in nodes(learner.root):
            below = [row for child in node.children for row in child.prototypes]
            assert not node.children or sorted(below) == sorted(node.prototypes)
            assert step // 10 - 1 not in {*node.prototypes.values(), *node.shaped_by}
