from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hebbtrack_models.learners import grey_layer, hebbian_paper
from hebbtrack_models.learners.hebbian_paper import COLUMNS, DECIDING_TOP_K, NEURONS, HebbianPaper
from hebbtrack_workers.classifiers import features
from tests.models.learners import equations
from tests.models.learners.looks import patches_of

LABELS, INPUTS = 3, 30


@pytest.fixture
def network():
    """Layer 2's weights and ages, and the links and theirs, as after some learning."""
    random = np.random.default_rng(0)
    shapes = (NEURONS, INPUTS), (NEURONS,), (LABELS, NEURONS), (LABELS,)
    return [scale * random.random(shape, np.float32) for shape, scale in zip(shapes, (1, 300, 1, 300), strict=True)]


def teach_looks(learner, looks):
    learner.learn(grey_layer.encode(patches_of(looks), features.shipped_grey_features()), looks)
    return Counter(learner.class_map())


def test_layer_1_is_equation_4_on_21_fields_with_the_top_k_left():
    patches, weights = patches_of([0, 1]), features.shipped_grey_features()
    assert weights.shape == (431, 256)
    corners = [(top, left) for top in range(0, 49, 8) for left in range(0, 17, 8)]
    for patch, code in zip(patches, grey_layer.encode(patches, weights), strict=True):
        for (top, left), found in zip(corners, code.reshape(21, 431), strict=True):
            responses = equations.pre_response(weights, patch[top : top + 16, left : left + 16, 0].ravel(), 0, 0)
            responses[np.argsort(-responses)[grey_layer.TOP_K :]] = 0
            assert_allclose(found, responses, atol=1e-6)


def test_whitening_takes_the_mean_and_the_correlations_away():
    fields = np.random.default_rng(0).normal(size=(5000, 8)).cumsum(axis=1) + 100
    white = fields @ grey_layer.whitening(fields)
    assert_allclose(np.cov(white, rowvar=False), np.eye(8) - 1 / 8, atol=0.05)
    assert_allclose(white.sum(axis=1), 0, atol=1e-3)


def test_development_is_algorithm_1_on_whitened_fields_across_batches():
    fields = np.random.default_rng(0).normal(size=(700, 6)).cumsum(axis=1).astype(np.float32)
    white = fields @ grey_layer.whitening(fields[:500])
    weights, ages = white[:431], np.ones(431)
    for field in white[431:]:
        weights, ages, _ = equations.in_place(weights, ages, field, 0.0, 0.0, 1, 431, 0.0)
    assert_allclose(grey_layer.develop(np.split(fields, [500, 600])), weights, atol=1e-4)


def test_features_take_after_the_photographs():
    upright_stripes = np.random.default_rng(0).integers(0, 256, (1, 200), np.uint8).repeat(40, axis=0)
    weights = features.develop_grey([upright_stripes], updates=2000).reshape(-1, 16, 16)
    assert np.ptp(weights, axis=1).max() < 0.01
    assert_allclose(np.abs(weights).max(axis=(1, 2)), 1)


def test_teaching_is_algorithm_2_with_links_shared_by_layers_2_and_3(network):
    weights, ages, links, link_ages = (layer.astype(float) for layer in network)
    for n, code in enumerate(np.random.default_rng(1).random((30, INPUTS), np.float32)):
        imposed = np.eye(LABELS)[n % LABELS]
        top_down = equations.cosine(links.T, imposed)
        weights, ages, responses = equations.in_place(weights, ages, code, top_down, equations.ALPHA, 1, COLUMNS, 1.0)
        links, link_ages = equations.updated(links, link_ages, responses, imposed, imposed)
        hebbian_paper.teach(*network, code, n % LABELS)
    for found, wanted in zip(network, (weights, ages, links, link_ages), strict=True):
        assert_allclose(found, wanted, rtol=1e-4)


def test_layer_3_answers_by_its_cosine_with_the_winners_of_layer_2(network):
    weights, _, links, _ = network
    code = np.random.default_rng(1).random(INPUTS, np.float32)
    responses = equations.pre_response(weights, code, 0, 0)
    responses[np.argsort(-responses)[DECIDING_TOP_K:]] = 0
    labels = equations.cosine(links, responses)
    assert_allclose(hebbian_paper.recognise(weights, links, code), labels / labels.max() * responses.max(), rtol=1e-5)


def test_a_late_label_wins_neurons_of_a_full_sheet_and_a_departing_one_frees_its_own():
    learner = HebbianPaper(features.shipped_grey_features())
    assert teach_looks(learner, [0, 1] * 120)[None] == 0
    owned = teach_looks(learner, [2] * 30)
    assert owned[2] == pytest.approx(hebbian_paper.LEAST_SHARE * NEURONS / 3, abs=5)
    learner.forget(0)
    assert Counter(learner.class_map()) == {None: owned[0], 1: owned[1], 2: owned[2]}
    learner.forget(1)
    learner.forget(2)
    assert learner.class_map() == [None] * NEURONS
