import numpy as np
from numpy.testing import assert_allclose

from hebbtrack_models import dissimilarity as d
from tests.models.drawing import join, window


def prior(x, slot=0, spread=4.0):
    return window(x, 50, 36, 100, slot=slot, spread_x=spread, spread_y=spread, confirmed=True)


def costs(priors, windows, confirmed=True):
    evidence = np.zeros((len(windows), len(priors)), np.float32)
    priors["confirmed"] = confirmed
    return d.arcs(priors, windows, evidence)[0]


def test_equation_3():
    random = np.random.default_rng(0)
    priors = join(*(prior(48 + slot, slot, 3 + slot) for slot in range(3)))
    windows = join(*(window(*random.uniform(48, 52, 2), 36, random.uniform(90, 110)) for _ in range(4)))
    evidence = random.normal(0, 2, (4, 3)).astype(np.float32)
    odds = np.exp(np.pad(evidence, ((0, 0), (0, 1))))
    appearance = np.linalg.norm(np.eye(3, 4)[:, None] - odds / odds.sum(axis=1, keepdims=True), axis=2)
    tracks = priors[:, None]
    offsets = [(windows[axis] - tracks[axis]) / tracks[f"spread_{axis}"] for axis in "xy"]
    location = np.linalg.norm([*offsets, np.log(windows["height"] / tracks["height"]) / d.SIZE_SPREAD], axis=0)
    priors["confirmed"][2] = False
    pairs, misses, births = d.arcs(priors, windows, evidence)
    expected = d.APPEARANCE_WEIGHT * appearance + d.LOCATION_WEIGHT * location + [[0], [0], [d.TENTATIVE_COST]]
    assert_allclose(pairs, expected, atol=1e-5)
    assert (misses.tolist(), births.tolist()) == ([d.MISS_COST] * 3, [d.BIRTH_COST] * 4)


def test_a_far_window_is_out_of_reach_however_unsure_the_track_is():
    far = window(50 + 2 * d.MAX_DISTANCE * d.MAX_SPREAD * 100, 50, 36, 100)
    assert np.isinf(costs(prior(50, spread=1e6), far)).all()


def test_a_track_always_reaches_the_window_that_it_proposed():
    assert np.isfinite(costs(prior(50), window(900, 50, 36, 100, slot=0))).all()


def test_a_tentative_track_cannot_take_the_window_of_another():
    assert np.isinf(costs(prior(50), window(50, 50, 36, 100, slot=1), confirmed=False)).all()


def test_a_fitted_window_that_goes_to_nobody_is_an_orphan():
    births = d.arcs(prior(50)[:0], prior(50), np.zeros((1, 0), np.float32))[2]
    assert births.tolist() == [d.ORPHAN_COST]
