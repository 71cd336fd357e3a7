import numpy as np
import pytest

from hebbtrack_workers.hosting.pacing import Backoff, RateMeter, Throttle


@pytest.mark.parametrize(("source_fps", "max_fps"), [(25, 10), (30, 29), (10, 10), (7, 25), (30, 0.5), (30, None)])
def test_a_throttle_gives_the_rate_asked_for_despite_jitter(source_fps, max_fps):
    count = 100 * source_fps
    moments = (np.arange(count) + np.random.default_rng(0).uniform(-0.2, 0.2, count)) / source_fps
    throttle = Throttle()
    admitted = sum(throttle.admits(moment, max_fps) for moment in moments)
    assert admitted == pytest.approx(100 * min(source_fps, max_fps or source_fps), rel=0.01, abs=1)


def test_no_burst_follows_a_pause():
    throttle = Throttle()
    assert [throttle.admits(moment, 1) for moment in (0, 60, 60.1, 60.2)] == [True, True, False, False]


def test_a_meter_follows_a_change_of_rate():
    meter = RateMeter()
    assert meter.rate == 0
    for moment in (*np.arange(0, 10, 1 / 30), *np.arange(10, 30, 1 / 5)):
        meter.tick(moment)
    assert meter.rate == pytest.approx(5)


def test_the_pause_doubles_up_to_a_limit_while_failures_repeat_and_is_short_again_after_a_good_run():
    backoff, now_s, pauses_s = Backoff(), 0.0, []
    for _ in range(9):
        pauses_s.append(backoff.pause_s(now_s))
        now_s += pauses_s[-1] + 1
    assert pauses_s == [0.25, 0.5, 1, 2, 4, 8, 16, 30, 30]
    assert backoff.pause_s(now_s + 60) == 0.25
