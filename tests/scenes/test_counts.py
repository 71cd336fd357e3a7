"""Lines and zones, from pixels."""

import pytest

from benchmarks.counts import drawing
from benchmarks.counts.paths import Paths
from benchmarks.scenes.staging import LEFT, RIGHT, Place, outside, people, route, stage
from hebbtrack.tracking import play
from hebbtrack_workers.counting.counter import Counter
from hebbtrack_workers.counting.layout import Layout, Line
from hebbtrack_workers.pipeline import Pipeline
from hebbtrack_workers.setup import Setup
from tests.support.listening import Listener

SWAY_M = 0.2


@pytest.mark.parametrize("scene", [("crowd",), ("crowd-dense", 1), ("crowd-dark", 2)], ids=lambda scene: scene[0])
def test_in_a_crowd_the_events_that_stand_are_those_of_the_final_paths_and_few_are_retracted(watch, scene):
    watched = watch(*scene)
    truth = Paths.of(watched.truth, watched.outcome.frames)
    layout = Layout(drawing.short_lines(truth, 30, 0).lines, drawing.zones(truth, 30, 0).zones)
    counter, listener = Counter(Setup(layout=layout)), Listener()
    for frame in watched.outcome.frames:
        listener.hear(counter.follow(frame, layout))
    listener.assert_agrees_with_the_final_paths(layout)
    assert len(listener.retracted) < 0.1 * len(listener.standing)


def test_someone_who_sways_on_a_line_is_counted_once():
    sway = route(0, Place(0, 14), *(Place(SWAY_M * side, 14) for side in (RIGHT, LEFT) * 5), speed_m_s=0.5)
    coming = route(0.5, outside(LEFT, 14), Place(0, 14), speed_m_s=2)
    swaying = [(coming[-1].time_s + time_s, x_m, y_m) for time_s, x_m, y_m in sway[1:]]
    going = route(swaying[-1][0], Place(*swaying[-1][1:]), Place(3, 14))[1:]
    scene = stage(people(0, [*coming, *swaying, *going]), going[-1].time_s, 0)
    layout, listener = Layout((Line("middle", (0.5, 0), (0.5, 1)),)), Listener()
    rightwards = []
    for frame in play(Pipeline("scene", Setup(layout=layout)), scene.pictures()):
        listener.hear(frame)
        assert listener.story("middle") in ([], ["in"])
        rightwards += [track.box.x + track.box.width / 2 > 0.5 for track in frame.tracks]
    assert sum(map(bool.__ne__, rightwards, rightwards[1:])) >= 9
    assert listener.story("middle") == ["in"]
