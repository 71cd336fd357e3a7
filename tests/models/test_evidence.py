import numpy as np
from numpy.testing import assert_allclose

from hebbtrack_models import evidence
from hebbtrack_models.evidence import LEAST_GAP, LIMIT, NEUTRAL_SHARE, SPAN
from hebbtrack_models.learners.interface import NO_OPINION


def test_evidence_is_linear_in_the_logarithm_of_the_distance():
    scores = np.random.default_rng(0).uniform(0, 0.995, (20, 5)).astype(np.float32)
    for own, rival in ((-3.0, -0.5), (-2.0, -2.0)):
        share = (np.log(1 - scores) - own) / max(rival - own, LEAST_GAP)
        expected = np.clip(SPAN * (NEUTRAL_SHARE - share), -LIMIT, LIMIT)
        weighed = evidence.weigh(scores, np.array([own, rival]), np.arange(0, 40, 2), 40)
        assert_allclose(weighed[::2], expected, atol=1e-4)
        assert not weighed[1::2].any()


def test_no_opinion_is_no_evidence_and_a_perfect_score_is_not_infinite():
    scores = np.array([[NO_OPINION, 1.0, 1.000001]], np.float32)
    assert_allclose(evidence.weigh(scores, evidence.first_scale(), np.arange(1), 1), [[0, LIMIT, LIMIT]])


def test_a_patch_moves_each_end_of_the_scale_towards_its_distance():
    scale, scores = np.array([-3.0, -1.0]), np.array([[0.9, 0.5, NO_OPINION]], np.float32)
    expected = scale + np.array([0.1, 0.1 / 3]) * (np.log([0.1, 0.5]) - scale)
    viewed_s = -evidence.SCALE_MEMORY_S * np.log(0.9)
    evidence.calibrate(scale, scores, np.array([0]), np.array([0]), np.array([1]), np.array([0, viewed_s]))
    assert_allclose(scale, expected, atol=1e-6)
