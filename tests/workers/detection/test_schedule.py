from collections import defaultdict

import numpy as np
import pytest

from hebbtrack_workers.detection.schedule import Schedule
from hebbtrack_workers.detections import Curiosity


def looks_s(schedule, curiosities, cost_s, seconds=600.0):
    """When each camera was looked at."""
    now_s, times_s = 0.0, defaultdict(list)
    while now_s < seconds:
        if camera := schedule.choose(curiosities, now_s):
            times_s[camera].append(now_s)
            schedule.spend(cost_s)
            now_s += cost_s
        else:
            assert schedule.due_s() >= now_s
            now_s = schedule.due_s() + 1e-6
    return times_s


@pytest.mark.parametrize("seed", range(8))
def test_it_keeps_to_its_budget_and_its_rate_and_starves_nobody(seed):
    random = np.random.default_rng(seed)
    count, cost_s, share = int(random.integers(1, 20)), 10 ** random.uniform(-2, -0.5), random.uniform(0.1, 1)
    curiosities = {str(n): Curiosity(random.integers(4)) for n in range(count)} | {"empty": Curiosity.EMPTY}
    times_s = looks_s(Schedule(1.0, share), curiosities, cost_s)
    assert np.diff(sorted(np.concatenate(list(times_s.values())))).min() >= cost_s / share - 1e-9
    assert sum(map(len, times_s.values())) >= 0.9 * 600 * min(share / cost_s, len(curiosities))
    for camera in curiosities:
        waits_s = np.diff([*times_s[camera], 600])
        assert waits_s[:-1].min() >= 1 - 1e-9
        assert waits_s.max() <= 1 + 9 * len(curiosities) * cost_s / share


def test_the_more_curious_come_first_and_more_often():
    times_s = looks_s(Schedule(1.0, 0.5), {each.name: each for each in Curiosity}, 0.5)
    assert next(iter(times_s)) == "NEW"
    assert len(times_s["NEW"]) > len(times_s["DOUBTFUL"]) > len(times_s["SETTLED"]) > len(times_s["EMPTY"]) > 20
