import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models.learners import hebbian
from hebbtrack_models.learners.colour_layer import FEATURES, STRIPES
from hebbtrack_models.learners.hebbian import BANK_NEURONS, FAMILIAR, Hebbian
from hebbtrack_models.learners.indifferent import Indifferent
from hebbtrack_models.learners.interface import NO_OPINION
from tests.models.learners import equations

BANKS, INPUTS = 3, STRIPES * FEATURES


@pytest.fixture
def network():
    """Full banks and their ages. No two neurons are alike."""
    random = np.random.default_rng(0)
    banks = random.random((BANKS, BANK_NEURONS, INPUTS), np.float32) ** 4
    return banks, 1 + 300 * random.random((BANKS, BANK_NEURONS), np.float32)


def stored(weights, ages):
    banks = hebbian.blank_banks(len(weights))
    banks.ages[:] = ages
    for row, neuron in np.ndindex(ages.shape):
        hebbian.store(banks, row, neuron, weights[row, neuron])
    return banks


@pytest.fixture
def codes():
    return np.random.default_rng(1).random((30, INPUTS), np.float32) ** 4


def looks(count):
    """Codes that have nothing in common."""
    return np.eye(count, INPUTS, dtype=np.float32)


def weighted_cosine(bank, code):
    heed = np.repeat(np.linalg.norm(code.reshape(STRIPES, FEATURES), axis=1), FEATURES)
    return equations.cosine(bank * heed, code * heed)


def test_a_bank_answers_with_its_winners_cosine_over_the_weighted_stripes(network, codes):
    scores = hebbian.recognise(stored(*network), codes, np.array([2, -1, 0]))
    assert_array_equal(scores[:, 1], NO_OPINION)
    expected = [[weighted_cosine(network[0][row], code).max() for row in (2, 0)] for code in codes]
    assert_allclose(scores[:, [0, 2]], expected, atol=1e-5)


def test_a_hidden_stripe_does_not_lower_the_score(codes):
    learner, legless = Hebbian(None), codes[:1].copy()
    legless[:, INPUTS // 2 :] = 0
    learner.learn(codes[:1], [1])
    assert learner.scores(legless, [1]) == pytest.approx(1)


def test_a_familiar_view_is_learned_by_equations_4_to_6(network, codes):
    banks, ages = (layer.astype(float) for layer in network)
    rows, near = np.arange(len(codes)) % BANKS, np.arange(len(codes)) % 7
    views = 0.8 * network[0][rows, near] + 0.2 * codes
    for view, row in zip(views, rows, strict=True):
        cosines = weighted_cosine(banks[row], view)
        assert cosines.max() > FAMILIAR
        responses = (1 - equations.ALPHA) * cosines + equations.ALPHA
        banks[row], ages[row] = equations.updated(banks[row], ages[row], view, responses, cosines == cosines.max())
    taught = stored(*network)
    hebbian.teach(taught, views, rows)
    assert_allclose(taught.weights / hebbian.WEIGHT_UNITS, banks, atol=3e-5)
    assert_allclose(taught.ages, ages, rtol=1e-5)


@pytest.mark.parametrize("worth", [0.0, 100.0])
def test_a_full_bank_joins_the_pair_that_matters_least_if_that_is_worth_it(network, worth):
    bank, ages = network[0][0].astype(float), network[1][0].astype(float)
    cosines = np.array([equations.cosine(bank, neuron) for neuron in bank])
    losses = (1 - cosines) * np.sqrt(2 / np.add.outer(1 / ages, 1 / ages)) + np.diag(np.full(len(ages), np.inf))
    pair = sorted(np.unravel_index(losses.argmin(), losses.shape))
    assert hebbian.vacate(network[0][0], network[1][0], worth) == (tuple(pair) if worth else (-1, -1))
    if worth:
        bank[pair[0]], ages[pair] = np.average(bank[pair], axis=0, weights=ages[pair]), (ages[pair].sum(), 0)
    assert_allclose(network[0][0], bank, atol=1e-5)
    assert_allclose(network[1][0], ages, rtol=1e-5)


def test_a_full_bank_still_takes_a_new_view_and_keeps_the_old():
    learner, base = Hebbian(None), looks(BANK_NEURONS + 2)
    sides = base[0] + 0.5 * base[1:-1]
    learner.learn(np.vstack([sides, base[-1:]]), [1] * (BANK_NEURONS + 1))
    assert learner.scores(base[-1:], [1]) == pytest.approx(1)
    assert learner.scores(sides, [1]).min() > 0.9


def test_blank_codes_teach_nothing_and_use_no_neuron():
    learner = Hebbian(None)
    learner.learn(0 * looks(40), [1] * 40)
    assert learner.scores(looks(1), [1]) == 0
    learner.learn(looks(4), [1] * 4)
    assert_allclose(learner.scores(looks(4), [1]), 1, atol=1e-5)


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
    sides = 0.9 * random.random((3, looks(1).shape[1]), np.float32) ** 4
    views = sides[np.arange(200) % 2] + 0.02 * random.random((200, sides.shape[1]), np.float32)
    learner.learn(views, [7] * 200)
    front, back, stranger = learner.scores(sides, [7])[:, 0]
    assert min(front, back) > 0.8 > 0.6 > stranger


def test_the_indifferent_learner_never_has_an_opinion():
    learner = Indifferent()
    codes = learner.encode(np.zeros((2, 64, 32, 3), np.uint8), np.zeros((2, 64, 32), np.uint8))
    learner.learn(codes, [1, 2])
    assert learner.scores(codes, [1, 2, 3]).tolist() == [[NO_OPINION] * 3] * 2
