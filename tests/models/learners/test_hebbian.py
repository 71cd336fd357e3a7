import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models.learners import colour_layer, hebbian
from hebbtrack_models.learners.hebbian import BANK_COLUMNS, BANK_NEURONS, LEARNING_TOP_K, NEIGHBOUR_SHARE, Hebbian
from hebbtrack_models.learners.indifferent import Indifferent
from hebbtrack_models.learners.interface import NO_OPINION
from tests.models.learners import equations

BANKS, INPUTS = 3, 30
SHEET = LEARNING_TOP_K, BANK_COLUMNS, NEIGHBOUR_SHARE


@pytest.fixture
def network():
    """Banks, their ages, votes and theirs, as after some learning: no two neurons tie."""
    random = np.random.default_rng(0)
    shapes = (BANK_NEURONS, INPUTS), (BANK_NEURONS,), (1, BANK_NEURONS), (1,)
    return [scale * random.random((BANKS, *s), np.float32) for s, scale in zip(shapes, (1, 300, 1, 300), strict=True)]


@pytest.fixture
def codes():
    return np.random.default_rng(1).random((30, INPUTS), np.float32)


def looks(count):
    """Codes that have nothing in common."""
    return np.eye(count, colour_layer.STRIPES * colour_layer.FEATURES, dtype=np.float32)


def test_teaching_is_algorithm_2_in_layers_2_and_3(network, codes):
    rows = np.arange(len(codes)) % 2
    banks, ages, votes, vote_ages = expected = [layer.astype(float) for layer in network]
    for code, row in zip(codes, rows, strict=True):
        banks[row], ages[row], responses = equations.in_place(banks[row], ages[row], code, 1, equations.ALPHA, *SHEET)
        votes[row], vote_ages[row] = equations.updated(votes[row], vote_ages[row], responses, np.ones(1), np.ones(1))
    hebbian.teach(*network, codes, rows)
    for found, wanted in zip(network, expected, strict=True):
        assert_allclose(found, wanted, rtol=1e-4)


def test_banks_learn_as_one_shared_layer_with_one_hot_top_down_weights_would(network, codes):
    """That holds while no other label's neuron leads by alpha / (1 - alpha), and excitation stops at a bank's edge."""
    rows = np.arange(len(codes)) % BANKS
    weights, ages = network[0].reshape(-1, INPUTS).astype(float), network[1].ravel().astype(float)
    top_down_weights = np.repeat(np.eye(BANKS), BANK_NEURONS, axis=0)
    for code, row in zip(codes, rows, strict=True):
        top_down = equations.cosine(top_down_weights, np.eye(BANKS)[row])
        responses = equations.pre_response(weights, code, top_down, equations.ALPHA)
        winners = np.argsort(-responses)[:LEARNING_TOP_K]
        hits = equations.hits(winners, len(weights), BANK_COLUMNS, NEIGHBOUR_SHARE)
        hits *= np.isin(np.arange(len(weights)) // BANK_NEURONS, winners // BANK_NEURONS)
        weights, ages = equations.updated(weights, ages, code, responses, hits)
    hebbian.teach(*network, codes, rows)
    assert_allclose(network[0].reshape(-1, INPUTS), weights, rtol=1e-4)


def test_a_bank_answers_with_the_weighted_mean_of_its_winners(network, codes):
    banks, _, votes, _ = network
    scores = hebbian.recognise(banks, votes, codes, np.array([2, -1, 0]))
    assert_array_equal(scores[:, 1], NO_OPINION)
    for code, found in zip(codes, scores[:, [0, 2]], strict=True):
        for row, score in zip((2, 0), found, strict=True):
            responses = equations.cosine(banks[row], code)
            best = np.argsort(-responses)[: hebbian.DECIDING_TOP_K]
            assert score == pytest.approx(np.average(responses[best], weights=votes[row, 0, best]), abs=1e-5)


def test_every_label_is_kept_as_the_learner_grows():
    learner, labels = Hebbian(None), list(range(100, 140))
    learner.learn(looks(40), labels)
    assert_allclose(learner.scores(looks(40), labels), np.eye(40), atol=1e-5)


def test_a_forgotten_label_leaves_nothing_to_the_next():
    learner = Hebbian(None)
    learner.learn(looks(3)[:2], [1, 2])
    learner.forget(1)
    learner.forget(1)
    learner.learn(looks(3)[2:], [3])
    expected = [[NO_OPINION, 0, 0], [NO_OPINION, 1, 0], [NO_OPINION, 0, 1]]
    assert_allclose(learner.scores(looks(3), [1, 2, 3]), expected, atol=1e-5)


def test_a_bank_keeps_two_sides_of_one_target():
    random, learner = np.random.default_rng(0), Hebbian(None)
    sides = random.random((3, looks(1).shape[1]), np.float32) ** 4
    views = sides[np.arange(200) % 2] + 0.02 * random.random((200, sides.shape[1]), np.float32)
    learner.learn(views, [7] * 200)
    front, back, stranger = learner.scores(sides, [7])[:, 0]
    assert min(front, back) > 0.8 > 0.6 > stranger


def test_the_indifferent_learner_never_has_an_opinion():
    learner = Indifferent()
    codes = learner.encode(np.zeros((2, 64, 32, 3), np.uint8), np.zeros((2, 64, 32), np.uint8))
    learner.learn(codes, [1, 2])
    assert learner.scores(codes, [1, 2, 3]).tolist() == [[NO_OPINION] * 3] * 2
