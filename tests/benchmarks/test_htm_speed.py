import numpy as np

from benchmarks.papers.htm_speed import measure_apart
from hebbtrack_models.learners import dense_sift
from hebbtrack_models.learners.htm_hard import HtmHard


def test_the_live_htm_hard_takes_tens_of_megabytes():
    codes = np.random.default_rng(0).integers(256, size=(4, dense_sift.VALUES)).astype(np.float32)
    cost = measure_apart(HtmHard, codes)
    assert 10 < cost.built_mib < 30 < cost.peak_mib
