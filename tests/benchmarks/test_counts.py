import numpy as np
import pytest

from benchmarks.counts.errors import Comparison, unpaired
from benchmarks.counts.paths import Passing, Paths
from benchmarks.counts.tables import LINE_DRAWS, Tracked, Trial
from benchmarks.footage import PETS, filmed
from hebbtrack_models.crossings import IN, OUT
from hebbtrack_workers.counting.layout import Layout, Line
from tests.support.paths import path_through


def passings(*rows):
    return [Passing(*row, box=()) for row in rows]


def test_errors_of_opposite_signs_cancel_in_the_totals_but_not_in_the_error():
    true = passings((0, IN, 1), (0, IN, 9), (1, IN, 1), (2, OUT, 1))
    counted = passings((0, IN, 1.5), (1, IN, 1), (1, IN, 9), (2, OUT, 1))
    result = Comparison.of(true, counted, 3, (IN, OUT))
    assert (result.bias, result.error, result.share_within_tolerance, result.worst) == ([0, 0], 0.5, 1 / 3, "1 for 2")
    assert unpaired(true, counted) == ([true[1]], [counted[2]])


def test_plain_geometry_counts_every_sway_and_no_leap_from_one_path_to_the_next():
    swaying = path_through((0, 0.4, 0.5), (1, 0.511, 0.5), (2, 0.488, 0.5), (3, 0.6, 0.5))
    past_the_end = path_through((0, 0.4, 0.9), (3, 0.61, 0.9))
    paths = Paths(np.concatenate([swaying, past_the_end]), np.array([0, 31, 62]))
    layout = Layout((Line("door", (0.5, 0.2), (0.5, 0.8)),))
    assert [one.kind for one in paths.by_geometry(layout)] == [IN, OUT, IN]
    assert [one.kind for one in paths.by_rule(layout)] == [IN]


def test_on_real_footage_each_direction_is_counted_to_within_3_percent_over_all_lines(real_data):
    tracked = Tracked.of(filmed(real_data / PETS))
    for draw in LINE_DRAWS:
        trial = Trial.of(tracked, draw, seed=0)
        result = trial.against(trial.true)
        assert result.bias == pytest.approx([0, 0], abs=0.03)
        assert result.error < 0.06
