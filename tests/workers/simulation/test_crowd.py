from collections import Counter
from dataclasses import replace
from itertools import combinations, islice

import numpy as np
import pytest

from hebbtrack_workers.simulation.crowd import Crowd, busy_plaza
from hebbtrack_workers.simulation.plaza import OPEN_Y_M

pytestmark = pytest.mark.parametrize("seed", range(3))


def test_people_walk_in_at_once_and_keep_coming(seed):
    in_view = Counter(truth.frame for truth in replace(busy_plaza(seed, 120), fps=1).truth())
    assert in_view[1] == 0
    assert in_view[3] >= 1
    assert all(2 <= in_view[frame] <= 10 for frame in range(5, 121))


def test_nobody_appears_or_vanishes_in_view(seed):
    for walker in islice(Crowd(seed), 60):
        for time_s in (walker.start_s, walker.end_s):
            body = walker.body(time_s)
            column, row, _ = busy_plaza().camera.project(body.ends_m).reshape(-1, 3).T
            assert ((column < 0) | (column > 960) | (row > 540)).all()


def test_people_who_are_there_together_look_different_and_keep_apart(seed):
    for first, second in combinations(islice(Crowd(seed), 60), 2):
        if second.start_s < first.end_s:
            times_s = np.linspace(second.start_s, min(first.end_s, second.end_s), 500)
            assert first.look.top != second.look.top
            assert np.linalg.norm(first.place(times_s) - second.place(times_s), axis=1).min() > 0.6


def test_some_stop_and_all_keep_to_the_open_floor(seed):
    routes = [np.array(walker.waypoints)[:, 1:] for walker in islice(Crowd(seed), 60)]
    assert 5 < sum((np.diff(route, axis=0) == 0).all(axis=1).any() for route in routes) < 35
    assert max(route[:, 1].max() for route in routes) < OPEN_Y_M
