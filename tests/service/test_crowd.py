import sys

from benchmarks.service.subscribers import Load, measure


def test_subscribers_that_never_read_cost_the_rest_no_event_and_are_sent_little(tmp_path):
    outcome = measure(Load(readers=5, stalled=5, events_a_frame=200), 3, tmp_path)
    assert outcome.missed == 0
    assert outcome.read_bytes > 1e6
    assert sys.platform != "linux" or 0 < outcome.held_bytes < outcome.read_bytes / 2
