from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hebbtrack_workers.sources.timeline import Timeline


def offsets(stamps_s, step_s=0.1):
    timeline = Timeline(step_s)
    return [timeline.advance(stamp_s) for stamp_s in stamps_s]


@pytest.mark.parametrize(
    "stamps_s",
    [
        pytest.param([50.0, 50.1, 50.2, 50.3, 50.4], id="late start"),
        pytest.param([0.0, 0.1, 7200.0, 0.3, 0.4], id="one frame hours away"),
        pytest.param([9.0, 9.1, 0.0, 0.1, 0.2], id="restart"),
        pytest.param([None, 0.1, None, 0.3, 0.4], id="missing"),
        pytest.param([3.0] * 5, id="stuck"),
    ],
)
def test_faulty_stamps_are_bridged_with_the_usual_step(stamps_s):
    assert offsets(stamps_s) == pytest.approx([0.0, 0.1, 0.2, 0.3, 0.4])


def test_an_uneven_rate_is_kept_whatever_the_header_says():
    stamps_s = [0.0, 0.5, 0.6, 3.0, 3.01]
    assert offsets(stamps_s, step_s=0.04) == pytest.approx(stamps_s)


def test_a_time_lapse_keeps_its_long_steps():
    assert offsets([0.0, 60.0, 125.0], step_s=60.0) == [0.0, 60.0, 125.0]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.none() | st.floats(-1e9, 1e9) | st.floats(0, 1)))
def test_it_always_rises(stamps_s):
    assert all(0 < later - earlier <= 10 for earlier, later in pairwise(offsets(stamps_s)))
