"""Small cases, with the working shown."""

from dataclasses import astuple
from math import sqrt

import numpy as np
import pytest

from benchmarks.metrics import Scores, match, overall, score
from benchmarks.rows import make_rows, overlaps


def boxes(id, frames, left=0, width=10):
    return [(frame, id, left, 0, width, 10) for frame in frames]


def scored(truth, result):
    return astuple(score(make_rows(truth), make_rows(result)))


ONE_TARGET = boxes(1, [1, 2, 3, 4])


def test_overlaps():
    others = np.array([[0, 0, 10, 10], [5, 0, 10, 10], [10, 0, 5, 5], [20, 20, 5, 5], [2, 2, 0, 0]], float)
    assert overlaps(others[:1], others)[0] == pytest.approx([1, 50 / 150, 0, 0, 0])


def test_a_perfect_result_under_other_ids():
    truth, result = ONE_TARGET + boxes(2, [2, 3], 50), boxes(9, [1, 2, 3, 4]) + boxes(7, [2, 3], 50)
    assert scored(truth, result) == pytest.approx((100, 100, 100, 0, 0, 0))


def test_an_empty_result_misses_everything():
    assert scored(ONE_TARGET, []) == (0, 0, 0, 0, 0, 4)


def test_an_empty_truth_is_refused():
    with pytest.raises(ValueError, match="no true box"):
        scored([], ONE_TARGET)


def test_a_track_that_breaks_in_the_middle():
    # Every box is found, and each half has A = 2 / 4.
    assert scored(ONE_TARGET, boxes(1, [1, 2]) + boxes(2, [3, 4])) == pytest.approx((100 * sqrt(0.5), 75, 50, 1, 0, 0))


def test_two_tracks_that_swap_in_the_middle():
    # Each pairing shares 2 of the 6 boxes that it has in all.
    truth = ONE_TARGET + boxes(2, [1, 2, 3, 4], 50)
    result = boxes(1, [1, 2]) + boxes(2, [3, 4]) + boxes(2, [1, 2], 50) + boxes(1, [3, 4], 50)
    assert scored(truth, result) == pytest.approx((100 * sqrt(2 / 6), 75, 50, 2, 0, 0))


def test_a_miss_and_false_boxes():
    # TP = 3, FN = 1, FP = 2, and A = 3 / 4. One false box comes after the truth's last frame.
    result = boxes(1, [1, 2, 4]) + boxes(2, [4, 5], 50)
    assert scored(ONE_TARGET, result) == pytest.approx((100 * sqrt(3 * 0.75 / 6), 25, 100 * 6 / 9, 0, 2, 1))


def test_a_switch_counts_across_a_gap():
    assert score(make_rows(ONE_TARGET), make_rows(boxes(1, [1]) + boxes(2, [4]))).switches == 1


@pytest.mark.parametrize(
    ("width", "thresholds", "others"), [(5, 10, (100, 100, 0, 0, 0)), (4.9, 9, (-100, 0, 0, 4, 4))]
)
def test_a_loose_box_counts_at_the_thresholds_that_it_reaches(width, thresholds, others):
    assert scored(ONE_TARGET, boxes(1, [1, 2, 3, 4], width=width)) == pytest.approx((100 * thresholds / 19, *others))


def test_a_pair_is_kept_though_a_closer_box_turns_up():
    result = make_rows(boxes(1, [1, 2, 3, 4], width=6) + boxes(2, [3, 4]))
    assert result["id"][match(make_rows(ONE_TARGET), result).result].tolist() == [1, 1, 1, 1]


def test_percentages_are_averaged_and_counts_are_summed():
    assert overall([Scores(10, 20, 30, 1, 2, 3), Scores(30, 40, 50, 4, 5, 6)]) == Scores(20, 30, 40, 5, 7, 9)
