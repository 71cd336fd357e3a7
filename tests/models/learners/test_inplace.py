import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hebbtrack_models.learners import inplace
from tests.models.learners import equations


def layer(random, neurons=20, inputs=12):
    """With ages on every branch of the amnesic function."""
    ages = random.choice([0, 3, 19, 20, 90, 199, 200, 5000], neurons)
    return random.normal(size=(neurons, inputs)).astype(np.float32), ages.astype(np.float32)


def test_equation_5():
    ages = np.array([1, 20, 21, 110, 200, 201, 2200, 1e6])
    assert_allclose([inplace.amnesia(age) for age in ages], equations.mu(ages))


@pytest.mark.parametrize("alpha", [0.0, equations.ALPHA, 1.0])
def test_equation_4(alpha):
    random = np.random.default_rng(0)
    weights, _ = layer(random)
    field, top_down = random.normal(size=12).astype(np.float32), random.random(20, np.float32)
    expected = equations.pre_response(weights, field, top_down, alpha)
    assert_allclose(inplace.pre_responses(weights, field, top_down, alpha), expected, atol=1e-6)


def test_an_empty_neuron_or_field_gives_no_response():
    weights = np.array([[0, 0], [3, 4]], np.float32)
    assert_allclose(inplace.cosines(weights, np.array([1, 0], np.float32)), [0, 0.6], atol=1e-6)
    assert_array_equal(inplace.cosines(weights, np.zeros(2, np.float32)), 0)


def test_winners_come_strongest_first_and_once_each():
    assert inplace.winners(np.array([-1, 0.5, 0.9, 0.5, -0.2], np.float32), 5).tolist() == [2, 1, 3, 4, 0]


def test_excitation_does_not_wrap_round_the_sheet():
    expected = [[0, 0, 0.5, 1], [0, 0, 0, 0.5], [0, 0, 0, 0]]
    assert inplace.excitations(np.array([3]), 12, 4, 0.5).reshape(3, 4).tolist() == expected


def test_equation_6_is_a_plain_mean_while_a_neuron_is_young():
    fields = np.random.default_rng(0).random((equations.T1, 5), np.float32)
    weights, ages, one = np.full((1, 5), 9, np.float32), np.zeros(1, np.float32), np.ones(1, np.float32)
    for field in fields:
        inplace.update(weights, ages, field, one / 2, one)
    assert_allclose(weights[0], fields.mean(axis=0) / 2, rtol=1e-5)


@pytest.mark.parametrize(("top_k", "neighbour_share"), [(1, 0.0), (1, 0.25), (3, 1.0)])
def test_algorithm_2(top_k, neighbour_share):
    random = np.random.default_rng(top_k)
    weights, ages = layer(random)
    for _ in range(40):
        field, top_down = random.normal(size=12).astype(np.float32), random.random(20, np.float32)
        given = field, top_down, equations.ALPHA, top_k, 5, neighbour_share
        expected = equations.in_place(weights, ages, *given)
        responses = inplace.learn(weights, ages, *given)
        for found, wanted in zip((weights, ages, responses), expected, strict=True):
            assert_allclose(found, wanted, atol=1e-5)


def test_algorithm_1_develops_features_without_supervision():
    fields = np.random.default_rng(0).normal(size=(400, 4)).astype(np.float32)
    weights, ages = fields[:6], np.ones(6)
    for field in fields[6:]:
        weights, ages, _ = equations.in_place(weights, ages, field, 0.0, 0.0, 1, 3, 0.25)
    assert_allclose(inplace.develop(fields, 6, 3, 0.25), weights, atol=1e-4)
