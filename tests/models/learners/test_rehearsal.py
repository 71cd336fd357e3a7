from collections import Counter

import numpy as np

from hebbtrack_models.learners.rehearsal import CODES_EACH, Rehearsal


def filled(values_by_label):
    rehearsal = Rehearsal(np.random.default_rng(0))
    for label, values in values_by_label.items():
        for value in values:
            rehearsal.add(np.full(4, value, np.float32), label)
    return rehearsal


def test_a_short_visit_is_sampled_from_end_to_end():
    kept = filled({1: range(256)}).codes[1][:, 0]
    assert len(set(kept)) == CODES_EACH
    assert np.bincount(kept // 64, minlength=4).min() >= 8


def test_a_long_stay_is_kept_as_it_looks_lately():
    kept = filled({1: [0] * 20_000 + [1] * 2_000}).codes[1]
    assert len(kept) == CODES_EACH
    assert kept.mean() > 0.8


def test_a_label_seen_once_is_drawn_as_often_as_any_and_a_forgotten_one_never():
    rehearsal = filled({1: [1] * 500, 2: [2], 3: [3] * 9})
    rehearsal.forget(3)
    codes, labels = rehearsal.draw(10)
    assert codes[:, 0].tolist() == labels
    assert Counter(labels) == {1: 5, 2: 5}
